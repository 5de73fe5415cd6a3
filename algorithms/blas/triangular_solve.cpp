#include "algorithms/blas/triangular_solve.hpp"

#include "codelets/blas/gemm.hpp"
#include "codelets/blas/trsm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void solve_triangular(const Triangular<TileView<T>>& a, const TileView<T>& b) {
  const Index steps = b.tile_rows();
  const auto row_at = [&](Index step) { return a.triangle == Triangle::lower ? step : steps - 1 - step; };
  for (Index step = 0; step < steps; ++step) {
    const Index k = row_at(step);
    for (Index j = 0; j < b.tile_cols(); ++j) trsm(critical(step), Side::left, a.of(a.matrix(k, k)), b(k, j));
    for (Index later = step + 1; later < steps; ++later) {
      const Index i = row_at(later);
      for (Index j = 0; j < b.tile_cols(); ++j)
        gemm(lookahead(step, later), -1, a.matrix(i, k), b(k, j), 1, b(i, j));
    }
    a.matrix.column(k).release_remote_copies();
    b.row(k).release_remote_copies();
    b.graph().progress().milestone("triangular solve", step + 1, steps);
  }
}
TESSERA_INSTANTIATE(solve_triangular);

}  // namespace tessera::detail
