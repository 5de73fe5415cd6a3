#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

namespace tessera::detail {

// A diagonal d and the one beside it, with the largest entry in [1, 2), and without entries so small that
// their products could underflow.
template <class R>
struct ScaledDiagonals {
  ScaledDiagonals(const std::vector<R>& diagonal, const std::vector<R>& beside)
      : d(diagonal.begin(), diagonal.end()), e(beside.begin(), beside.end()) {
    constexpr double epsilon = std::numeric_limits<R>::epsilon();
    e.resize(d.size());
    double largest = 0;
    for (std::size_t i = 0; i < d.size(); ++i) largest = std::max({largest, std::abs(d[i]), std::abs(e[i])});
    if (largest > 0) exponent = std::ilogb(largest);
    for (std::vector<double>* entries : {&d, &e}) {
      for (double& entry : *entries) {
        entry = std::ldexp(entry, -exponent);
        if (std::abs(entry) < epsilon * epsilon) entry = 0;
      }
    }
  }

  [[nodiscard]] std::vector<R> unscaled(const std::vector<double>& values) const {
    std::vector<R> result;
    result.reserve(values.size());
    for (const double value : values) result.push_back(static_cast<R>(std::ldexp(value, exponent)));
    return result;
  }

  std::vector<double> d;
  std::vector<double> e;  // ends with a 0
  int exponent = 0;
};

}  // namespace tessera::detail
