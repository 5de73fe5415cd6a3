#include "algorithms/eigen/bisection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/eigen/scaled_diagonals.hpp"
#include "codelets/spectral/bisect.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <std::floating_point R>
std::vector<R> tridiagonal_values(Graph& graph, const std::vector<R>& d, const std::vector<R>& e,
                                  Index count) {
  const ScaledDiagonals<R> t(d, e);
  constexpr double least_coupling = 1e-100;
  std::vector<SturmRow> rows;
  double low = 0;  // Gershgorin's bounds
  double high = 0;
  for (std::size_t i = 0; i < d.size(); ++i) {
    const double left = i == 0 ? 0 : t.e[i - 1];
    const double radius = std::abs(left) + std::abs(t.e[i]);
    low = std::min(low, t.d[i] - radius);
    high = std::max(high, t.d[i] + radius);
    rows.push_back({t.d[i], std::max(left * left, least_coupling)});
  }
  // An interval of a power of two on either side of 0 is halved without rounding.
  const double reach = high == low ? 0 : std::ldexp(2.0, std::ilogb(std::max(-low, high)));
  const SturmSearch search{-reach, 2 * reach, std::numeric_limits<R>::digits + 4, std::ssize(d) - count};
  HostFuture<double> values(graph, count);
  locate_eigenvalues(SharedArray(std::move(rows)), search, {&graph, values, 0, count});
  std::vector<R> found = t.unscaled(values.get());
  std::ranges::sort(found);
  return found;
}
TESSERA_INSTANTIATE_REAL(tridiagonal_values);

}  // namespace tessera::detail
