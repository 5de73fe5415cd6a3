#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera {

enum class ErrorKind : std::uint8_t {
  invalid_argument,       ///< Sizes or options that do not fit, or ranks that disagree on them.
  invalid_input,          ///< A NaN or an infinity, or a broken file. The index is the row or the line.
  not_positive_definite,  ///< The index is the order of the first leading minor that is not.
  singular,               ///< A solve or an inverse would have no correct digit. The index is a zero pivot's.
  zero_pivot,             ///< A method that does not pivot broke down at the index.
  no_convergence,
  overflow,  ///< The result is too large or too small for the precision.
  out_of_memory,
  device,    ///< There is no GPU, or a CUDA call failed.
  callback,  ///< The caller's own function threw.
  output,    ///< A file could not be written.
};

/// The enumerator's own name, such as "not_positive_definite".
[[nodiscard]] std::string_view name(ErrorKind kind);

/// A call that fails throws the same Error on every rank, and leaves its context usable.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::optional<Index> index = std::nullopt)
      : std::runtime_error(message), kind_(kind), index_(index) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

  /// Where it failed, in the whole matrix. Like LAPACK's `info`, and like messages, it counts from 1.
  [[nodiscard]] std::optional<Index> index() const noexcept { return index_; }

 private:
  ErrorKind kind_;
  std::optional<Index> index_;
};

}  // namespace tessera
