// What `tessera` and `tessera-bench` have in common: how they start, fail and exit.
#pragma once

#include <functional>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>

#include "tessera/context.hpp"

namespace tessera::io {

/// The words after the program's name.
using Words = std::span<const std::string>;

struct RunOptions {
  Options context;
  bool single = false;
  bool json = false;
  std::string trace{};
};

/// Thrown by a parser that has the whole answer, as for --help.
struct Answer {
  std::string text;
};

/// For the body of `run_program`: a context on all ranks, which must have been given the same words. Its long
/// calls show their progress.
[[nodiscard]] Context start_context(const RunOptions& options);

/// Runs `body` and returns the exit code. Rank 0 prints a failure: on `err`, or on `out` with --json.
/// Unless the process has started MPI already, a signal that ends it is such a failure too.
[[nodiscard]] int run_program(std::string_view program, Words words, std::ostream& out, std::ostream& err,
                              const std::function<int()>& body);

/// The seconds that the slowest rank takes for `work`, from a common start.
[[nodiscard]] double seconds_of(const Context& context, const std::function<void()>& work);

[[nodiscard]] std::string_view device_name(Device device);
[[nodiscard]] std::string_view transport_name(Transport transport);

}  // namespace tessera::io
