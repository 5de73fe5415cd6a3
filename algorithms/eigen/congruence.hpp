#pragma once

#include "algorithms/blas/triangular_solve.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/blas/trsm.hpp"

namespace tessera::detail {

// A = L⁻¹ A L⁻ᴴ. It reads all of the Hermitian A, and leaves the result in its lower triangle.
template <Scalar T>
void solve_from_both_sides(const TileView<T>& l, const TileView<T>& a) {
  solve_triangular(lower(l), a);
  // The lower triangle of A L⁻ᴴ needs only that of A, and a third of the work of the whole.
  const Index n = a.tile_rows();
  for (Index k = 0; k < n; ++k) {
    for (Index i = k; i < n; ++i) trsm(critical(k), Side::right, adjoint(lower(l(k, k))), a(i, k));
    for (Index j = k + 1; j < n; ++j) {
      for (Index i = j; i < n; ++i) gemm(lookahead(k, j), -1, a(i, k), adjoint(l(j, k)), 1, a(i, j));
    }
    a.column(k).release_remote_copies();
    l.column(k).release_remote_copies();
  }
}

}  // namespace tessera::detail
