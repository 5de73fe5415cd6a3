// The system that is refined is R A C Y = R B S, with powers of two on the diagonals of R, C and S. They
// bring everything into the range of single precision, and make the test of convergence fair to every row and
// column.
#include "algorithms/mixed/solve.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/mixed/columns.hpp"
#include "algorithms/mixed/single_lu.hpp"
#include "algorithms/scaling.hpp"
#include "algorithms/spectral/perturb.hpp"
#include "codelets/mixed/precisions.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Checks the entries in the same pass.
template <Scalar T>
Exponents checked_row_exponents(const TileView<T>& a) {
  Survey rows = survey_magnitudes(transpose(a), Band::all());
  if (rows.first_non_finite()) require_finite(a, "the matrix");
  Exponents exponents;
  for (const double size : rows.largest()) exponents.push_back(size == 0 ? 0 : -std::ilogb(size));
  return exponents;
}

// Products with A itself would underflow in such a row, and hide its residual.
bool is_near_underflow(int row_exponent) { return row_exponent > 900; }

struct Equilibration {
  SharedArray<int> rows;
  SharedArray<int> cols;
  double frobenius_norm;  // of the scaled matrix
};

// A column whose squares all underflow stays as it is, and so is zero in single precision.
template <Scalar T>
Equilibration with_columns_scaled(const SharedArray<int>& rows, const TileView<T>& a) {
  Survey squares = survey_scaled_squares(rows, a);
  const std::vector<double> sums = squares.sums();
  Exponents cols;
  double total = 0;
  for (const double largest : squares.largest()) {
    const int exponent = largest == 0 ? 0 : -std::ilogb(std::sqrt(largest));
    total += std::ldexp(sums[cols.size()], 2 * exponent);
    cols.push_back(exponent);
  }
  return {rows, SharedArray(std::move(cols)), std::sqrt(total)};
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

}  // namespace

template <Scalar T>
Refinement solve_by_refinement(const TileView<T>& a, const TileView<T>& b) {
  if (a.is_empty()) return {.converged = true};
  // A singular matrix may have solutions for all of B, but has none for a further column that is random.
  const TileView<T> sides = blank_matrix<T>(a.graph(), b.rows, b.cols + 1, a.tile());
  require_memory_to_refine(a, sides);
  const Exponents row_exponents = checked_row_exponents(a);
  if (std::ranges::any_of(row_exponents, is_near_underflow)) return {};

  const Equilibration scaling = with_columns_scaled(SharedArray(row_exponents), a);
  const Exponents side_exponents = column_exponents(b, row_exponents);
  convert(b, part(sides, 0, 0, b.rows, b.cols), scaling.rows, SharedArray(side_exponents));
  perturb({.amplitude = 1, .seed = 1}, part(sides, 0, b.cols, b.rows, 1));

  const TileView<T> y = blank_like<T>(sides);
  const Refinement result = refine_scaled(scaling, a, sides, y);
  if (result.converged)
    convert(part(y, 0, 0, b.rows, b.cols), b, scaling.cols, SharedArray(negated(side_exponents)));
  return result;
}
TESSERA_INSTANTIATE_DOUBLE(solve_by_refinement);

}  // namespace tessera::detail
