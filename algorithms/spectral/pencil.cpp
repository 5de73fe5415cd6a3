#include "algorithms/spectral/pencil.hpp"

#include <algorithm>
#include <optional>

#include "algorithms/cholesky.hpp"
#include "algorithms/copy.hpp"
#include "algorithms/survey.hpp"
#include "algorithms/triangular_solve.hpp"
#include "codelets/entry_operations.hpp"
#include "codelets/potrf.hpp"
#include "codelets/trsm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Of the largest entry of S A S, which itself may be out of range.
template <Scalar T>
int largest_scaled_exponent(const TileView<T>& a, const Exponents& scaling) {
  const std::vector<double> columns = survey_exponents(a, SharedArray(scaling)).largest();
  std::optional<int> largest;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const int exponent = static_cast<int>(columns[j]) - exponent_bias + scaling[j];
    if (columns[j] != 0) largest = std::max(largest.value_or(exponent), exponent);
  }
  return largest.value_or(0);
}

// The lower triangle of A L⁻ᴴ needs only that of A, and a third of the work of the whole.
template <Scalar T>
void solve_lower_from_right(const TileView<T>& a, const TileView<T>& l) {
  const Index n = a.tile_rows();
  for (Index k = 0; k < n; ++k) {
    for (Index i = k; i < n; ++i) trsm(critical(k), Side::right, adjoint(lower(l(k, k))), a(i, k));
    for (Index j = k + 1; j < n; ++j) {
      for (Index i = j; i < n; ++i) gemm(feeds(k, j), -1, a(i, k), adjoint(l(j, k)), 1, a(i, j));
    }
    a.column(k).release_remote_copies();
    l.column(k).release_remote_copies();
  }
}

}  // namespace

template <Scalar T>
ReducedPencil<T> reduce_pencil(const TileView<T>& a, const TileView<T>& b) {
  Exponents scaling = diagonal_exponents(b);
  scale_by_powers(scaling, b, scaling, Band::lower());
  factor_cholesky(b);
  // An indefinite matrix can overflow into a NaN, which not every potrf takes for a failure.
  if (const std::optional<Position> at = survey_magnitudes(b, Band::diagonal()).first_non_finite())
    throw not_positive_definite(at->row + 1);

  mirror_lower(a, Symmetry::hermitian);
  const int exponent = largest_scaled_exponent(a, scaling);
  Exponents shifted = scaling;
  for (int& each_exponent : shifted) each_exponent -= exponent;
  scale_by_powers(shifted, a, scaling);
  solve_triangular(lower(b), a);
  solve_lower_from_right(a, b);
  return {b, std::move(scaling), exponent};
}
TESSERA_INSTANTIATE(reduce_pencil);

template <Scalar T>
void recover_vectors(const ReducedPencil<T>& pencil, const TileView<T>& v) {
  solve_triangular(adjoint(lower(pencil.l)), v);
  scale_by_powers(pencil.scaling, v, {});
}
TESSERA_INSTANTIATE(recover_vectors);

}  // namespace tessera::detail
