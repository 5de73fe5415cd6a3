#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands/table.hpp"
#include "io/files/reader.hpp"
#include "io/program/program.hpp"

namespace tessera::cli {

/// The words that name a matrix: an option such as --toeplitz and its values, or no option and a file.
struct MatrixWords {
  std::string option;
  std::vector<std::string> values;
};

struct Arguments {
  const Command* command = &demo_command;
  std::optional<MatrixWords> matrix;
  std::string rhs;
  std::string metric;
  std::string method = "auto";
  double tolerance = 0;  ///< 0 for the default.
  std::optional<double> cutoff;
  std::optional<Triangle> triangle;
  /// By the input that they apply to, or by "" for all.
  std::map<std::string, Labels> labels;
  std::map<std::string, char> decimal_marks;
  bool check = false;
  std::string out;
  std::string format = "npy";
  std::vector<std::string> flags;            ///< Those of the command's own that were given.
  std::map<std::string_view, Index> counts;  ///< Likewise.
  io::RunOptions run;

  [[nodiscard]] bool has(std::string_view flag) const { return std::ranges::count(flags, flag) > 0; }

  /// The paths of all files that are read.
  [[nodiscard]] std::vector<std::string> inputs() const;
  [[nodiscard]] io::TextHints hints_for(const std::string& input) const;
};

[[nodiscard]] const std::vector<std::string>& output_formats();

/// Throws `invalid_argument`, or the io::Answer to --help and --version.
[[nodiscard]] Arguments parse_arguments(io::Words words);

}  // namespace tessera::cli
