#include "algorithms/qr/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "algorithms/condition.hpp"
#include "algorithms/copy.hpp"
#include "algorithms/host.hpp"
#include "algorithms/norms.hpp"
#include "algorithms/triangular_solve.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void multiply_rows(std::span<const double> factors, const TileView<T>& column) {
  std::vector<T> x(factors.size());
  load(column, column_major(x.data(), column.rows, 1));
  for (std::size_t i = 0; i < x.size(); ++i) x[i] *= static_cast<Real<T>>(factors[i]);
  store(column_major(x.data(), column.rows, 1), column);
}

// How far rounding may move a column out of the span of others, with this many dimensions to spare.
template <Scalar T>
double rounding_distance(Index dimensions) {
  return 4 * std::sqrt(static_cast<double>(dimensions + 4)) * double{std::numeric_limits<Real<T>>::epsilon()};
}

// An estimate of 1 / ‖(R / lengths)⁻¹‖₁: how far the columns, scaled to length 1, are from dependent ones.
template <Scalar T>
double distance_from_dependence(const TileView<T>& r, std::span<const double> lengths) {
  return estimate_rcond<T>(r, 1, [&](Op op, const TileView<T>& x) {
    if (op != Op::none) multiply_rows(lengths, x);
    solve_triangular(with_op(op, upper(r)), x);
    if (op == Op::none) multiply_rows(lengths, x);
  });
}

}  // namespace

template <Scalar T>
BalancedTriangle<T> balanced_triangle(const TileView<T>& packed) {
  const TileView<T> r = square(packed);
  if (!has_extreme<T>(survey_magnitudes(r, Band::upper()).largest())) return {r, {}};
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
  std::vector<double> lengths = survey_squares(r, Band::upper(), 1).sums();
  std::vector<double> one_norms = survey_magnitudes(r, Band::upper()).sums();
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
void solve_qr(const Reflectors<T>& q, const BalancedTriangle<T>& triangle, Op op, const TileView<T>& work) {
  const TileView<T> top = part(work, 0, 0, triangle.r.rows, work.cols);
  // Right-hand sides near 1 keep what lies between them and the solution in range.
  const Exponents of_rows = op == Op::none ? Exponents{} : triangle.exponents;
  const Exponents of_columns = column_exponents(work, of_rows);
  scale_by_powers(of_rows, work, of_columns);
  if (op == Op::none) {
    apply_q(Side::left, Op::adjoint, q, work);
    solve_triangular(upper(triangle.r), top);
    scale_by_powers(triangle.exponents, top, negated(of_columns));
  } else {
    solve_triangular(adjoint(upper(triangle.r)), top);
    apply_q(Side::left, Op::none, q, work);
    scale_by_powers({}, work, negated(of_columns));
  }
}
TESSERA_INSTANTIATE(solve_qr);

}  // namespace tessera::detail
