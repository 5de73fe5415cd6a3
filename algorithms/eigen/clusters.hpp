#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <vector>

#include "tessera/cluster.hpp"

namespace tessera::detail {

// For values sorted either way. Rounding turns a vector by about ε ‖A‖ / gap, so outside the clusters it
// keeps a third of its digits. The second bound is what rounding may split a repeated value by. Where
// values were computed apart from the largest, `scales` has what stands for ‖A‖ with each.
template <std::floating_point R>
std::vector<Cluster> find_clusters(const std::vector<R>& values, const std::vector<double>& scales = {}) {
  if (values.empty()) return {};
  constexpr double epsilon = std::numeric_limits<R>::epsilon();
  const double relative_gap =
      std::max(std::cbrt(epsilon * epsilon), 10 * std::sqrt(static_cast<double>(values.size())) * epsilon);
  double largest = 0;
  for (const double value : values)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;

  std::vector<Cluster> runs{{0, 1}};
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double widest_gap = relative_gap * (scales.empty() ? largest : std::max(scales[i - 1], scales[i]));
    if (std::abs(values[i] - values[i - 1]) > widest_gap) runs.push_back({static_cast<Index>(i), 0});
    ++runs.back().count;
  }
  std::erase_if(runs, [](Cluster run) { return run.count == 1; });
  return runs;
}

// What `count` values from `first` on have of each, which may be a single one.
inline std::vector<Cluster> clusters_in(Index first, Index count, const std::vector<Cluster>& all) {
  std::vector<Cluster> within;
  for (const Cluster cluster : all) {
    const Index begin = std::max<Index>(cluster.first - first, 0);
    const Index end = std::min(cluster.first + cluster.count - first, count);
    if (begin < end) within.push_back({begin, end - begin});
  }
  return within;
}

}  // namespace tessera::detail
