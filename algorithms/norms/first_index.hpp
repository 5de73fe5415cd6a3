// Where a list first has a value of some kind, counted from 1 as errors count.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "tessera/types.hpp"

namespace tessera::detail {

template <Scalar T, class Test>
std::optional<Index> first_index(const std::vector<T>& values, const Test& test) {
  const auto found = std::ranges::find_if(values, test);
  return found == values.end() ? std::nullopt : std::optional<Index>(found - values.begin() + 1);
}

template <Scalar T>
std::optional<Index> first_zero(const std::vector<T>& values) {
  return first_index(values, [](T value) { return value == T{0}; });
}

template <Scalar T>
std::optional<Index> first_non_finite(const std::vector<T>& values) {
  return first_index(
      values, [](T value) { return !std::isfinite(std::real(value)) || !std::isfinite(std::imag(value)); });
}

}  // namespace tessera::detail
