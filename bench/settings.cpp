#include "bench/settings.hpp"

#include <algorithm>

#include "bench/operations/table.hpp"
#include "io/builtin/test_matrix.hpp"
#include "io/program/parser.hpp"

namespace tessera::bench {

Settings parse_settings(io::Words words) {
  Settings settings;
  std::vector<std::string> sizes;
  bool values_only = false;
  std::vector<std::string> names;
  for (const Operation* operation : operations()) names.emplace_back(operation->name);

  CLI::App app("Times Tessera's operations, and checks their results.", "tessera-bench");
  app.add_option("operation", settings.operations, "One, or several with commas")
      ->required()
      ->delimiter(',')
      ->check(CLI::IsMember(names));
  app.add_option("--n", sizes, "Orders of the matrix")
      ->required()
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("N[,N...]");
  app.add_flag("--compare", settings.compare, "Time cuSOLVER, ScaLAPACK, LAPACK or Levinson's recursion too");
  app.add_flag("--complex", settings.complex, "Use complex numbers");
  app.add_flag("--values-only", values_only, "Time eig-values for eig, and so on");
  app.add_option("--matrix", settings.matrix, "A built-in matrix, for the operation's own")
      ->type_name("NAME");
  io::add_count(app, "--repeat", settings.repeat, "Timed runs, after one to warm up; the default is 3");
  io::add_run_options(app, settings.run);
  app.footer(io::TestMatrix::catalogue());
  io::parse_words(app, words);

  for (std::string& name : settings.operations) {
    if (!values_only) break;
    if (std::ranges::count(names, name + "-values") == 0)
      throw Error(ErrorKind::invalid_argument, name + " takes no --values-only");
    name += "-values";
  }
  for (const std::string& size : sizes) settings.sizes.push_back(io::parse_count<Index>("--n", size));
  return settings;
}

}  // namespace tessera::bench
