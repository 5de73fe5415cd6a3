#pragma once

#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/distributed/trailing_update.hpp"
#include "codelets/blas/trsm.hpp"

namespace tessera::detail {

// A = L⁻¹ A L⁻ᴴ. It reads all of the Hermitian A, and leaves the result in its lower triangle.
template <Scalar T>
void solve_from_both_sides(const TileView<T>& l, const TileView<T>& a) {
  solve_triangular(lower(l), a);
  // The lower triangle of A L⁻ᴴ needs only that of A, and a third of the work of the whole.
  const Index n = a.tile_rows();
  const TileProduct<T> product = general_product<T>(-1);
  for (Index k = 0; k < n; ++k) {
    for (Index i = k; i < n; ++i) trsm(critical(k), Side::right, adjoint(lower(l(k, k))), a(i, k));
    update_trailing(by_columns(k, k + 1), a.from(k + 1, k).column(0), adjoint(l.from(k + 1, k).column(0)),
                    a.from(k + 1, k + 1), {product.general, product.general});
    a.column(k).release_remote_copies();
    l.column(k).release_remote_copies();
  }
}

}  // namespace tessera::detail
