// Numbers as people and programs write them.
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera::io {

struct Number {
  std::complex<double> value;
  bool complex = false;
  bool in_range = true;  ///< False if a double would hold it as an infinity or as 0.
};

/// What typesetting and word processors put for a hyphen before a number.
inline constexpr auto typeset_minus_signs = std::to_array<std::string_view>({"\u2212", "\u2013"});

/// Reads `.5`, `8.`, `+1.5`, `1.5D+02`, `nan`, `2j`, `(1+2j)` and `1 - 2i`. A comma counts as a decimal
/// point.
[[nodiscard]] std::optional<Number> parse_number(std::string_view text);

/// Digits alone.
[[nodiscard]] std::optional<Index> parse_natural(std::string_view text);

}  // namespace tessera::io
