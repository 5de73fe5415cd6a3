#include "algorithms/eigen/small_modes.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/distributed/permute.hpp"
#include "algorithms/eigen/congruence.hpp"
#include "algorithms/eigen/hermitian_eigen.hpp"
#include "algorithms/eigen/phases.hpp"
#include "algorithms/norms/norms.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
TileView<T> matrix_product(const TileView<T>& a, const TileView<T>& b) {
  const TileView<T> c = blank_matrix<T>(a.graph(), a.rows, b.cols, a.tile());
  multiply(1, a, b, 0, c);
  return c;
}

// The Cholesky factor of Yᴴ L Lᴴ Y, which is near I. Through L, it errs by the root of B's condition number.
template <Scalar T>
TileView<T> gram_factor(const TileView<T>& l, const TileView<T>& y) {
  const TileView<T> gram = blank_matrix<T>(y.graph(), y.cols, y.cols, y.tile());
  hermitian_update(1, adjoint(matrix_product(adjoint(l), y)), 0, gram);
  factor_cholesky(gram);
  return gram;
}

// Makes Y orthogonal to the kept columns of X in A's inner product, which divides by no gap. The others have
// the value 0 here. Returns the largest share of Yᴴ A Y that it took away.
template <Scalar T>
double remove_kept_modes(const TileView<T>& x, const std::vector<Real<T>>& kept, const TileView<T>& a_y,
                         const TileView<T>& y) {
  const TileView<T> couplings = matrix_product(adjoint(a_y), x);
  const std::vector<double> largest = measure_magnitudes(couplings, Band::all()).largest();
  std::vector<T> factors(kept.size());
  double removed = 0;
  for (std::size_t k = 0; k < kept.size(); ++k) {
    // A large coefficient shows a value that is mere rounding, from a singular A.
    const double coefficient = largest[k] / double{std::abs(kept[k])};
    if (!std::isnormal(kept[k]) || coefficient > 0.1) continue;
    factors[k] = 1 / kept[k];
    removed = std::max(removed, coefficient * largest[k]);
  }
  scale_columns(factors, couplings);
  multiply(-1, x, adjoint(couplings), 1, y);
  return removed;
}

// Each step leaves about ε of the kept modes in Y, and so ε² of their share. Returns Yᴴ A Y.
template <Scalar T>
TileView<T> clear_and_project(const TileView<T>& a, const TileView<T>& x, const std::vector<Real<T>>& kept,
                              const TileView<T>& y, double floor) {
  const TileView<T> a_y = matrix_product(a, y);
  for (double before = std::numeric_limits<double>::infinity();;) {
    const double removed = remove_kept_modes(x, kept, a_y, y);
    multiply(1, a, y, 0, a_y);
    TileView<T> projected = matrix_product(adjoint(y), a_y);
    const bool goes_on = removed > std::max(floor, norm(Norm::max, projected)) && removed < before / 4;
    if (!goes_on) return projected;
    before = removed;
  }
}

// Rayleigh and Ritz's pairs, in the place of these columns.
template <Scalar T>
void solve_again(const TileView<T>& a, const TileView<T>& l, std::vector<Real<T>>& values,
                 const TileView<T>& x, Index first, Index count, double floor) {
  const TileView<T> columns = part(x, 0, first, x.rows, count);
  const TileView<T> y = blank_matrix<T>(x.graph(), x.rows, count, x.tile());
  copy(columns, y);
  std::fill_n(values.begin() + first, count, 0);
  const TileView<T> projected = clear_and_project(a, x, values, y, floor);
  const TileView<T> factor = gram_factor(l, y);
  solve_from_both_sides(factor, projected);
  const Eigenpairs<T> pairs = hermitian_vectors(projected);
  const TileView<T>& rotation = pairs.vectors;
  std::ranges::copy(pairs.values, values.begin() + first);
  solve_triangular(adjoint(lower(factor)), rotation);
  copy(matrix_product(y, rotation), columns);
}

template <Scalar T>
void reorder(const Permutation& order, PencilSpectrum<T>& spectrum, const TileView<T>& x) {
  const PencilSpectrum<T> before = spectrum;
  for (std::size_t k = 0; k < order.size(); ++k) {
    spectrum.values[k] = before.values[static_cast<std::size_t>(order[k])];
    spectrum.scales[k] = before.scales[static_cast<std::size_t>(order[k])];
  }
  permute_rows(order, transpose(x));
}

// Gram and Schmidt's process in B's inner product. It starts from the small values, whose vectors would be
// spoiled by any share of the large ones.
template <Scalar T>
void orthonormalize_modes(const TileView<T>& l, PencilSpectrum<T>& spectrum, const TileView<T>& x) {
  std::vector<Real<T>> sizes = spectrum.values;
  for (Real<T>& size : sizes) size = std::abs(size);
  reorder(ascending_order(sizes), spectrum, x);
  solve_triangular(conjugate(lower(gram_factor(l, x))), transpose(x));
  reorder(ascending_order(spectrum.values), spectrum, x);
}

}  // namespace

template <Scalar T>
PencilSpectrum<T> refine_small_modes(const TileView<T>& a, const TileView<T>& l, std::vector<Real<T>> values,
                                     const TileView<T>& x, double floor) {
  std::vector<double> scales(values.size());
  for (std::span<Real<T>> open(values);;) {
    const double largest = std::max(-open.front(), open.back());
    std::fill_n(scales.begin() + (open.data() - values.data()), open.size(), largest);
    const double resolved = largest / tolerated_spread<Real<T>>();
    if (resolved <= floor || !std::isfinite(resolved)) break;
    open = {std::ranges::upper_bound(open, -resolved), std::ranges::lower_bound(open, resolved)};
    if (open.empty()) break;
    solve_again(a, l, values, x, open.data() - values.data(), std::ssize(open), floor);
  }
  PencilSpectrum<T> spectrum{std::move(values), std::move(scales)};
  orthonormalize_modes(l, spectrum, x);
  return spectrum;
}
TESSERA_INSTANTIATE(refine_small_modes);

}  // namespace tessera::detail
