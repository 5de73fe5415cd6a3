#include "cli/run.hpp"

#include <unistd.h>

#include <iostream>

#include "cli/arguments.hpp"
#include "cli/job.hpp"
#include "cli/progress_line.hpp"

namespace tessera::cli {

int run(io::Words words, std::ostream& out, std::ostream& err) {
  return io::run_program("tessera", words, out, err, [&] {
    Arguments arguments = parse_arguments(words);
    ProgressLine progress;
    arguments.run.context.progress = [&](std::string_view step, double done) { progress.show(step, done); };
    const Context context = io::start_context(arguments.run);
    const bool prints = context.rank() == 0;
    if (prints && &err == &std::cerr && isatty(STDERR_FILENO) != 0) progress.enable();

    Job job(context, arguments);
    const auto print_warnings = [&] {
      progress.clear();
      if (prints && !arguments.run.json) err << job.report().warning_lines();
    };
    try {
      job.run();
    } catch (const Error&) {
      print_warnings();  // a skipped line may be why the shape is wrong
      throw;
    }
    print_warnings();
    if (prints) out << (arguments.run.json ? job.report().json() : job.report().text());
    return job.report().failed() ? 1 : 0;
  });
}

}  // namespace tessera::cli
