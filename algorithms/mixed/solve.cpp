// The system that is refined is R A C Y = R B S, with powers of two on the diagonals of R, C and S. They
// bring everything into the range of single precision, and make the test of convergence fair to every row and
// column.
#include "algorithms/mixed/solve.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/blas/multiply.hpp"
#include "algorithms/eigen/perturb.hpp"
#include "algorithms/mixed/columns.hpp"
#include "algorithms/mixed/single_lu.hpp"
#include "algorithms/norms/balance.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/solve/range.hpp"
#include "codelets/mixed/precisions.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// What brings each row's largest entry near 1, once the columns are in balanced units.
template <Scalar T>
Exponents row_exponents_of(const TileView<T>& a, const MatrixSizes& sizes, const DiagonalScaling& balanced) {
  if (!balanced.is_identity()) {
    const int least = std::ranges::min(balanced.cols);
    return column_exponents(transpose(a), sum_of(balanced.cols, Exponents(balanced.cols.size(), -least)));
  }
  Exponents exponents;
  for (const double size : sizes.rows.largest) exponents.push_back(size == 0 ? 0 : -std::ilogb(size));
  return exponents;
}

// Products with A itself might leave the range in such a row, and hide its residual.
bool is_near_the_limits(int row_exponent) { return std::abs(row_exponent) > 900; }

struct Equilibration {
  SharedArray<int> rows;
  SharedArray<int> cols;
  Exponents col_exponents;
  double frobenius_norm;  // of the scaled matrix
};

// A column whose squares all underflow stays as it is, and so is zero in single precision.
template <Scalar T>
Equilibration with_columns_scaled(const SharedArray<int>& rows, const TileView<T>& a) {
  ColumnStats squares = measure_scaled_squares(rows, a);
  const std::vector<double> sums = squares.sums();
  Exponents cols;
  double total = 0;
  for (const double largest : squares.largest()) {
    const int exponent = largest == 0 ? 0 : -std::ilogb(std::sqrt(largest));
    total += std::ldexp(sums[cols.size()], 2 * exponent);
    cols.push_back(exponent);
  }
  return {rows, SharedArray(cols), cols, std::sqrt(total)};
}

template <Scalar T>
void require_memory_to_refine(const TileView<T>& a, const TileView<T>& b) {
  const auto bytes = [&](Index cols, Index entry_bytes) {
    return TileStore::Shape{a.rows, cols, a.tile(), entry_bytes}.bytes_on_a_rank(a.graph().machine().grid);
  };
  const double inverses = 2 * bytes(std::min(a.cols, a.tile()), sizeof(T));
  constexpr Index other_arrays = 6;
  require_memory(a.graph(),
                 bytes(a.cols, sizeof(Single<T>)) + inverses +
                     bytes(b.cols, (arrays_for_refinement(b) + other_arrays) * Index{sizeof(T)}),
                 "a mixed-precision solve");
}

template <Scalar T>
Refinement refine_scaled(const Equilibration& scaling, const TileView<T>& a, const TileView<T>& b,
                         const TileView<T>& y) {
  const auto rounded = blank_like<Single<T>>(a);
  convert(a, rounded, scaling.rows, scaling.cols);
  const SingleLu<T> factors(rounded);

  const auto unscaled = blank_like<T>(b);
  const auto product = blank_like<T>(b);
  const auto multiply = [&](const TileView<T>& from, const TileView<T>& to) {
    // From the last column, so that it fills the gaps of the back substitution that is still making `from`.
    const Index last = a.tile_cols() - 1;
    for (Index k = last; k >= 0; --k) {
      const TileView<T> row = unscaled.row(k);
      convert(from.row(k), row, scaling.cols.slice(a.corner(0, k).col, row.rows));
      multiply_column({}, 1, a.column(k), row, k == last ? 0 : 1, product);
    }
    convert(product, to, scaling.rows);
  };
  const auto work = blank_like<T>(b);
  const auto solve_roughly = [&](const TileView<T>& from, const TileView<T>& to) {
    convert(from, to);
    factors.solve(to, work);
  };
  return refine<T>({multiply, solve_roughly, scaling.frobenius_norm}, b, y);
}

template <Scalar T>
bool solves_each_equation(const DiagonalScaling& scaling, const TileView<T>& a, const TileView<T>& y,
                          const TileView<T>& b) {
  const TileView<T> residual = copy_of(b);
  const TileView<T> terms = blank_like<T>(b);
  add_scaled_product(Form::values, -1, scaling, a, y, residual);
  add_scaled_product(Form::magnitudes, 1, scaling, a, y, terms);
  const double usual = std::max(1024.0, static_cast<double>(a.rows)) * machine_epsilon<T>;
  return largest_of(measure_shares(residual, terms).largest()) <= usual;
}

}  // namespace

template <Scalar T>
Refinement solve_by_refinement(const TileView<T>& a, const TileView<T>& b) {
  if (a.is_empty()) return {.converged = true};
  // A singular matrix may have solutions for all of B, but has none for a further column that is random.
  const TileView<T> sides = blank_matrix<T>(a.graph(), b.rows, b.cols + 1, a.tile());
  require_memory_to_refine(a, sides);
  const MatrixSizes sizes = measure_lines(a, "the matrix");
  const DiagonalScaling balanced = balance(a, sizes);
  const Exponents row_exponents = row_exponents_of(a, sizes, balanced);
  if (std::ranges::any_of(row_exponents, is_near_the_limits)) return {};

  const Equilibration scaling = with_columns_scaled(SharedArray(row_exponents), a);
  const Exponents side_exponents = column_exponents(b, row_exponents);
  convert(b, part(sides, 0, 0, b.rows, b.cols), scaling.rows, SharedArray(side_exponents));
  perturb({.amplitude = 1, .seed = 1}, part(sides, 0, b.cols, b.rows, 1));

  const TileView<T> y = blank_like<T>(sides);
  Refinement result = refine_scaled(scaling, a, sides, y);
  if (!result.converged) return result;
  const TileView<T> found = part(y, 0, 0, b.rows, b.cols);
  const DiagonalScaling units{row_exponents, scaling.col_exponents};
  // Balanced units are a guess, and a small residual as a whole may hide a large one in a small equation.
  if (!balanced.is_identity())
    result.converged = solves_each_equation(units, a, found, part(sides, 0, 0, b.rows, b.cols));
  if (!result.converged) return result;
  unscale_solution(units.cols, found, side_exponents);
  copy(found, b);
  return result;
}
TESSERA_INSTANTIATE_DOUBLE(solve_by_refinement);

}  // namespace tessera::detail
