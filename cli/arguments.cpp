#include "cli/arguments.hpp"

#include <fmt/format.h>

#include "cli/input.hpp"
#include "io/program/parser.hpp"

namespace tessera::cli {
namespace {

template <class... Values>
Error usage_error(fmt::format_string<Values...> text, Values&&... values) {
  return {ErrorKind::invalid_argument, fmt::format(text, std::forward<Values>(values)...) + " (see --help)"};
}

std::string overview() {
  std::string text = "Dense and structured factorizations on GPUs and MPI ranks.\n\nCommands:";
  for (const Command* command : commands()) {
    text += fmt::format("\n  {:<8}{}", command->name, command->summary);
    if (!command->methods.empty()) text += fmt::format(" (--method {})", fmt::join(command->methods, "|"));
  }
  return text + '\n';
}

const Command& find_command(std::string_view name) {
  const auto table = commands();
  const auto found = std::ranges::find(table, name, &Command::name);
  if (found == table.end()) throw usage_error("there is no command '{}'", name);
  return **found;
}

void add_matrix_options(CLI::App& app, std::vector<MatrixWords>& given) {
  const auto store_file = [&](const std::string& path) { given.push_back({"", {path}}); };
  app.add_option_function<std::string>("MATRIX", store_file, "A Matrix Market, .npy, CSV or text file")
      ->type_name("");
  for (const MatrixOption& option : matrix_options()) {
    const std::string name(option.name);
    const auto store = [&given, name](const std::vector<std::string>& values) {
      given.push_back({name, values});
    };
    app.add_option_function<std::vector<std::string>>(name, store, std::string(option.help))
        ->expected(option.fewest, option.most)
        ->allow_extra_args(false)
        ->option_text(std::string(option.values))
        ->group("In place of MATRIX");
  }
}

void add_command_options(CLI::App& app, Arguments& arguments) {
  app.add_option("--rhs", arguments.rhs, "The right-hand sides of solve")->type_name("FILE");
  app.add_option("--metric", arguments.metric, "The positive definite B with which eig solves A x = w B x")
      ->type_name("FILE");
  app.add_option("--method", arguments.method, "See the commands above")->type_name("NAME");
  app.add_option("--tolerance", arguments.tolerance,
                 "The error in log det at which a structured method is accepted")
      ->type_name("X")
      ->check(CLI::PositiveNumber.description(""));
  auto* const lower = app.add_flag_callback(
      "--lower", [&] { arguments.triangle = Triangle::lower; },
      "Read the lower triangle alone, and mirror it");
  app.add_flag_callback(
         "--upper", [&] { arguments.triangle = Triangle::upper; },
         "Read the upper triangle alone, and mirror it")
      ->excludes(lower);
  app.add_flag("--check", arguments.check, "Report the residual");
  app.add_option("--out", arguments.out, "Write the results into this folder")->type_name("DIR");
  app.add_option("--format", arguments.format, "Of those files; the default is npy")
      ->type_name("npy|mtx|csv")
      ->check(CLI::IsMember({"npy", "mtx", "csv"}).description(""));
  for (const Command* command : commands()) {
    for (const Flag& flag : command->flags) {
      const std::string name(flag.name);
      if (app.get_option_no_throw(name) != nullptr) continue;
      app.add_flag_callback(
          name, [&arguments, name] { arguments.flags.push_back(name); }, std::string(flag.help));
    }
  }
}

void check_fit(const Arguments& arguments, std::size_t matrices) {
  const Command& command = *arguments.command;
  const bool needs_matrix = command.operands != Operands::none;
  const bool needs_rhs = command.operands == Operands::matrix_and_rhs;
  if (needs_matrix && matrices == 0) {
    throw usage_error("{} needs a matrix: a file, or an option such as --generate random:1000", command.name);
  }
  if (matrices > (needs_matrix ? 1 : 0)) {
    throw usage_error("{} takes {} matrix", command.name, needs_matrix ? "only one" : "no");
  }
  if (needs_rhs == arguments.rhs.empty()) {
    throw usage_error("{} {} --rhs FILE", command.name, needs_rhs ? "needs" : "takes no");
  }
  if (!arguments.metric.empty() && &command != &eig_command) {
    throw usage_error("{} takes no --metric", command.name);
  }
  if (arguments.method != "auto" && std::ranges::count(command.methods, arguments.method) == 0) {
    throw usage_error("{} has no method '{}'", command.name, arguments.method);
  }
  for (const std::string& flag : arguments.flags) {
    if (std::ranges::count(command.flags, flag, &Flag::name) == 0) {
      throw usage_error("{} takes no {}", command.name, flag);
    }
  }
}

}  // namespace

Arguments parse_arguments(io::Words words) {
  Arguments arguments;
  std::string name = "demo";
  std::vector<MatrixWords> matrices;
  CLI::App app(overview(), "tessera");
  app.add_option("COMMAND", name, "The default is demo")->type_name("");
  add_matrix_options(app, matrices);
  add_command_options(app, arguments);
  io::add_run_options(app, arguments.run);
  app.footer(io::TestMatrix::catalogue() +
             "\n\nExit codes: 0 done; 1 the matrix has no such result; 2 bad usage or input;\n"
             "3 not enough memory, no device, or a failed write.");
  io::parse_words(app, words);

  arguments.command = &find_command(name);
  check_fit(arguments, matrices.size());
  if (!matrices.empty()) arguments.matrix = matrices.front();
  return arguments;
}

}  // namespace tessera::cli
