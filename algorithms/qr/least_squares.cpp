#include "algorithms/qr/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/norms/condition.hpp"
#include "algorithms/norms/norms.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// An estimate of 1 / ‖(R / lengths)⁻¹‖₁: how far the columns, scaled to length 1, are from dependent ones.
template <Scalar T>
double distance_from_dependence(const TileView<T>& r, std::span<const double> lengths) {
  const auto solve = [&](Op op, const TileView<T>& x) { solve_triangular(with_op(op, upper(r)), x); };
  return std::min(1.0, 1 / estimate_norm<T>(r, {lengths.begin(), lengths.end()}, solve, {}));
}

}  // namespace

template <Scalar T>
BalancedTriangle<T> balanced_triangle(const TileView<T>& packed) {
  const TileView<T> r = square(packed);
  if (!has_extreme<T>(measure_magnitudes(r, Band::upper()).largest())) return {r, {}};
  const TileView<T> scaled = blank_matrix<T>(r.graph(), r.rows, r.cols, r.tile());
  copy(r, scaled, Band::upper());
  const Exponents exponents = column_exponents(scaled, {});
  scale_by_powers({}, scaled, exponents, Band::upper());
  return {scaled, exponents};
}
TESSERA_INSTANTIATE(balanced_triangle);

template <Scalar T>
Conditioning conditioning_of(const BalancedTriangle<T>& triangle, Index rows) {
  const TileView<T>& r = triangle.r;
  if (r.is_empty()) return {};
  std::vector<double> lengths = measure_squares(r, Band::upper(), 1).sums();
  std::vector<double> one_norms = measure_magnitudes(r, Band::upper()).sums();
  const std::vector<T> diagonal = load_diagonal(r);
  std::vector<double> sines;  // of the angle between a column and the span of those before it
  for (std::size_t j = 0; j < lengths.size(); ++j) {
    lengths[j] = lengths[j] > 0 ? std::sqrt(lengths[j]) : 1;
    one_norms[j] /= lengths[j];
    sines.push_back(std::abs(diagonal[j]) / lengths[j]);
  }

  const auto distance_of_first = [&](Index count) {
    const auto size = static_cast<std::size_t>(count);
    const double sharpest = std::ranges::min(std::span(sines).first(size));
    if (sharpest == 0) return 0.0;
    return std::min(distance_from_dependence(part(r, 0, 0, count, count), std::span(lengths).first(size)),
                    sharpest);
  };
  const double distance = distance_of_first(r.cols);
  const double rcond = distance > 0 ? distance / largest_of(one_norms) : 0;
  if (distance >= rounding_distance<T>(rows - r.cols)) return {rcond, {}};

  // The sines alone can pass over the first dependent column, if those before it are ill conditioned.
  Index independent = 0;
  Index dependent = r.cols;
  while (dependent - independent > 1) {
    const Index count = std::midpoint(independent, dependent);
    (distance_of_first(count) >= rounding_distance<T>(rows - count) ? independent : dependent) = count;
  }
  return {rcond, dependent};
}
TESSERA_INSTANTIATE(conditioning_of);

template <Scalar T>
void solve_qr(const Reflectors<T>& q, const TileView<T>& r, Op op, const TileView<T>& work) {
  if (op == Op::none) apply_q(Side::left, Op::adjoint, q, work);
  solve_triangular(with_op(op, upper(r)), part(work, 0, 0, r.rows, work.cols));
  if (op != Op::none) apply_q(Side::left, Op::none, q, work);
}
TESSERA_INSTANTIATE(solve_qr);

}  // namespace tessera::detail
