// The matrix of a command, and the options that name one.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "cli/sources.hpp"

namespace tessera::cli {

class Job;
struct MatrixWords;

using Source = std::variant<FileSource, BuiltInSource, ToeplitzSource, SequenceSource, PairSource>;

struct MatrixOption {
  std::string_view name;
  std::string_view values;
  std::string_view help;
  int fewest;
  int most;
  Source (*open)(Job& job, std::span<const std::string> values);
};

[[nodiscard]] std::span<const MatrixOption> matrix_options();

/// Reads no more than the headers.
[[nodiscard]] Source open_source(Job& job, const MatrixWords& words);

}  // namespace tessera::cli
