// What the environment tells one process. An unchanged program has no other way.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera::scalapack {

inline std::string_view setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? "" : text;
}

// One that is too large for an int counts as the largest but one.
inline std::optional<int> natural_number(std::string_view text) {
  Index number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || number < 0) return std::nullopt;
  return static_cast<int>(std::min<Index>(number, std::numeric_limits<int>::max() - 1));
}

inline bool is_verbose() { return !setting("TESSERA_VERBOSE").empty() && setting("TESSERA_VERBOSE") != "0"; }

// The first of its list, or 0.
inline int openmp_threads() {
  const std::string_view levels = setting("OMP_NUM_THREADS");
  return natural_number(levels.substr(0, levels.find(','))).value_or(0);
}

}  // namespace tessera::scalapack
