#include "algorithms/blas/multiply.hpp"

#include "algorithms/blas/copy.hpp"
#include "codelets/blas/herk.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void multiply(Factor<T> alpha, const TileView<T>& a, const TileView<T>& b, Factor<T> beta,
              const TileView<T>& c) {
  scale(beta, c);
  for (Index k = 0; k < a.tile_cols(); ++k) {
    // The ranks that ask for a tile first pass it on, so each step starts somewhere else.
    for (Index across = k; across < k + c.tile_cols(); ++across) {
      for (Index down = k; down < k + c.tile_rows(); ++down) {
        const Index i = down % c.tile_rows();
        const Index j = across % c.tile_cols();
        gemm({k}, alpha, a(i, k), b(k, j), 1, c(i, j));
      }
    }
    a.column(k).release_remote_copies();
    b.row(k).release_remote_copies();
    a.graph().progress().milestone("multiply", k + 1, a.tile_cols());
  }
}
TESSERA_INSTANTIATE(multiply);

template <Scalar T>
void add_scaled_product(Form form, Factor<T> alpha, const DiagonalScaling& scaling, const TileView<T>& a,
                        const TileView<T>& b, const TileView<T>& c, Band band) {
  if (form == Form::values && scaling.is_identity() && band.covers(a)) return multiply(alpha, a, b, 1, c);
  const SharedArray<int> rows = padded(scaling.rows, a.rows);
  const SharedArray<int> cols = padded(scaling.cols, a.cols);
  for (Index k = 0; k < a.tile_cols(); ++k) {
    for (Index i = 0; i < a.tile_rows(); ++i) {
      const auto [row, col] = a.corner(i, k);
      const Tile<T> tile = a(i, k);
      const ScaledTile<T> left{tile, rows.slice(row, tile.rows), cols.slice(col, tile.cols),
                               band.from(row, col)};
      for (Index j = 0; j < c.tile_cols(); ++j) scaled_gemm({k}, form, alpha, left, b(k, j), c(i, j));
    }
    a.column(k).release_remote_copies();
    b.row(k).release_remote_copies();
  }
}
TESSERA_INSTANTIATE(add_scaled_product);

template <Scalar T>
void hermitian_update(Real<T> alpha, const TileView<T>& a, Real<T> beta, const TileView<T>& c) {
  scale(beta, c, Band::lower());
  for (Index k = 0; k < a.tile_cols(); ++k) {
    for (Index j = 0; j < c.tile_cols(); ++j) {
      herk({k}, alpha, a(j, k), 1, c(j, j));
      for (Index i = j + 1; i < c.tile_rows(); ++i) gemm({k}, alpha, a(i, k), adjoint(a(j, k)), 1, c(i, j));
    }
    a.column(k).release_remote_copies();
    a.graph().progress().milestone("Hermitian update", k + 1, a.tile_cols());
  }
}
TESSERA_INSTANTIATE(hermitian_update);

}  // namespace tessera::detail
