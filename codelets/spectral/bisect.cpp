#include "codelets/spectral/bisect.hpp"

#include <algorithm>

namespace tessera::detail {
namespace {

// Enough independent divisions to hide the latency of one.
constexpr std::size_t bisection_lanes = 16;

std::array<double, bisection_lanes> bisect_together(const LocateEigenvalue& function, Index first) {
  const SturmSearch& search = function.search;
  double step = search.width / 2;
  std::array<double, bisection_lanes> middles{};
  middles.fill(search.low + step);
  for (int bit = 0; bit < search.bits; ++bit) {
    const auto counts = function.count_below(middles);
    step /= 2;
    for (std::size_t lane = 0; lane < bisection_lanes; ++lane)
      middles[lane] += counts[lane] <= search.skipped + first + static_cast<Index>(lane) ? step : -step;
  }
  return middles;
}

}  // namespace

void cpu::evaluate(Worker& /*worker*/, LocateEigenvalue function, Index first, Index count, double* values) {
  constexpr Index lanes = bisection_lanes;
  vectorized([&] {
    for (Index i = 0; i < count; i += lanes)
      std::copy_n(bisect_together(function, first + i).begin(), std::min(lanes, count - i), values + i);
  });
}

void locate_eigenvalues(const SharedArray<SturmRow>& rows, SturmSearch search, const Table<double>& values) {
  tabulate("bisect", values,
           [=](auto& worker) { return LocateEigenvalue{rows.on(worker), rows.size(), search}; });
}

}  // namespace tessera::detail
