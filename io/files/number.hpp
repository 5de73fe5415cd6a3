// Numbers as people and programs write them.
#pragma once

#include <complex>
#include <optional>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera::io {

struct Number {
  std::complex<double> value;
  bool complex = false;
  bool in_range = true;  ///< False if a double holds it as an infinity or as 0.
  bool integer = false;  ///< It is written as one, so it is meant exactly.
  bool rounded = false;  ///< It is an integer with more digits than a double holds.
};

/// Reads `.5`, `8.`, `+1.5`, `1.5D+02`, `1.5-120`, `nan`, `2j`, `(1+2j)`, `1 - 2i` and `(1,2)`. Any other
/// comma counts as a decimal point.
[[nodiscard]] std::optional<Number> parse_number(std::string_view text);

[[nodiscard]] Number complex_from(const Number& real, const Number& imaginary);

/// Whether it has the form `(re,im)`.
[[nodiscard]] bool is_pair(std::string_view text);

/// Digits alone.
[[nodiscard]] std::optional<Index> parse_natural(std::string_view text);

[[nodiscard]] std::string_view without_sign(std::string_view text);

}  // namespace tessera::io
