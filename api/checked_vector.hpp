#pragma once

#include <fmt/core.h>

#include <span>
#include <string_view>
#include <vector>

#include "algorithms/norms/first_index.hpp"
#include "api/call.hpp"

namespace tessera::detail {

// A copy of the caller's numbers, which must be so many, and finite.
template <Scalar T>
std::vector<T> checked_vector(std::span<const T> given, Index length, std::string_view what) {
  require(std::ssize(given) == length,
          fmt::format("{} has {} entries, but must have {}", what, given.size(), length));
  std::vector<T> values(given.begin(), given.end());
  if (const std::optional<Index> at = first_non_finite(values))
    throw Error(ErrorKind::invalid_input, fmt::format("{} has a NaN or an infinity at entry {}", what, *at),
                at);
  return values;
}

}  // namespace tessera::detail
