#include "cli/run.hpp"

#include <ostream>

#include "cli/arguments.hpp"
#include "cli/job.hpp"

namespace tessera::cli {

int run(io::Words words, std::ostream& out, std::ostream& err) {
  return io::run_program("tessera", words, out, err, [&] {
    const Arguments arguments = parse_arguments(words);
    const Context context = io::start_context(arguments.run);
    const bool prints = context.rank() == 0;

    Job job(context, arguments);
    const auto print_warnings = [&] {
      if (prints) err << job.report().warning_lines();
    };
    try {
      job.run();
    } catch (const Error&) {
      print_warnings();  // a skipped line may be why the shape is wrong
      throw;
    }
    if (!arguments.run.json) print_warnings();
    if (prints) out << (arguments.run.json ? job.report().json() : job.report().text());
    return job.report().failed() ? 1 : 0;
  });
}

}  // namespace tessera::cli
