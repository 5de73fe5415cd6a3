#include "algorithms/solve/range.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/blas/copy.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
Exponents right_side_shifts(const Exponents& rows, const TileView<T>& b, double norm) {
  const std::vector<double> sizes = measure_magnitudes(b, Band::all(), "the right-hand side").largest();
  Exponents to_one = rows.empty() ? Exponents{} : column_exponents(b, rows);
  for (std::size_t j = to_one.size(); j < sizes.size(); ++j)
    to_one.push_back(sizes[j] > 0 ? -std::ilogb(sizes[j]) : 0);

  // A column is moved no further down than it must be, since its small entries may count as much as the
  // large.
  constexpr int range = std::numeric_limits<Real<T>>::max_exponent;
  constexpr int headroom = 24;
  const int of_matrix = std::isnormal(norm) ? std::ilogb(norm) : 0;
  const int most = range - headroom + std::min(of_matrix, 0);
  const int least = std::min(most, of_matrix / 2 - range / 4);
  Exponents shifts;
  for (const int exponent : to_one) shifts.push_back(std::clamp(-exponent, least, most) + exponent);
  return std::ranges::count(shifts, 0) == b.cols ? Exponents{} : shifts;
}
TESSERA_INSTANTIATE(right_side_shifts);

template <Scalar T>
double unscale_solution(const Exponents& rows, const TileView<T>& y, const Exponents& shifts) {
  if (rows.empty() && shifts.empty()) {
    require_in_range(y, "the solution");
    return 0;
  }
  const TileView<T> before = copy_of(y);
  scale_by_powers(rows, y, negated(shifts));
  require_in_range(y, "the solution");
  const TileView<T> lost = copy_of(y);
  scale_by_powers(negated(rows), lost, shifts);
  add(-1, before, 1, lost);
  const std::vector<double> sizes = measure_magnitudes(before, Band::all()).largest();
  const std::vector<double> losses = measure_magnitudes(lost, Band::all()).largest();
  if (y.graph().assumes_typical_values()) return 0;
  double loss = 0;
  for (std::size_t j = 0; j < sizes.size(); ++j)
    loss = std::max(loss, sizes[j] > 0 ? losses[j] / sizes[j] : 0);
  if (loss > std::sqrt(machine_epsilon<T>))
    throw Error(ErrorKind::overflow, "the solution underflows: it is too small for this precision");
  return loss;
}
TESSERA_INSTANTIATE(unscale_solution);

}  // namespace tessera::detail
