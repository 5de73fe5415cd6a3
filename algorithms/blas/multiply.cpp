#include "algorithms/blas/multiply.hpp"

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/reduction.hpp"
#include "algorithms/distributed/trailing_update.hpp"
#include "codelets/blas/trmm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// For a B whose columns are few beside A's. The tiles of A stay where they are: add(i, k, B's tile, sum)
// submits the product with tile (i, k).
template <Scalar T, class Add>
void multiply_at_owners_of_a(const TileView<T>& a, const TileView<T>& b, const TileView<T>& c,
                             const Add& add) {
  for (Index j = 0; j < c.tile_cols(); ++j) {
    std::vector<PartialSums<T>> sums = partial_sums_of(c.column(j).tile_list());
    for (Index k = 0; k < a.tile_cols(); ++k) {
      const Tile<T> right = b(k, j);
      broadcast(Priority{k}, right, a.column(k));
      for (Index i = 0; PartialSums<T> & sum : sums) {
        add(i, k, right, sum.at(a.owner(i, k)));
        ++i;
      }
      right.release_remote_copies();
      a.graph().progress().milestone("multiply", j * a.tile_cols() + k + 1, c.tile_cols() * a.tile_cols());
    }
    for (PartialSums<T>& sum : sums) sum.add_to_target({a.tile_cols()});
  }
}

}  // namespace

template <Scalar T>
void multiply(Factor<T> alpha, const TileView<T>& a, const TileView<T>& b, Factor<T> beta,
              const TileView<T>& c) {
  if (c.tile_rows() == 1 && c.rows < c.cols)
    return multiply(alpha, transpose(b), transpose(a), beta, transpose(c));
  scale(beta, c);
  if (c.tile_cols() == 1) {
    return multiply_at_owners_of_a(a, b, c, [&](Index i, Index k, const Tile<T>& right, const Tile<T>& sum) {
      gemm({k}, alpha, a(i, k), right, 1, sum);
    });
  }
  for (Index k = 0; k < a.tile_cols(); ++k) {
    update_trailing(always({k}), a.column(k), b.row(k), c, general_product<T>(alpha));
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
  multiply_at_owners_of_a(a, b, c, [&](Index i, Index k, const Tile<T>& right, const Tile<T>& sum) {
    const auto [row, col] = a.corner(i, k);
    const Tile<T> tile = a(i, k);
    scaled_gemm({k}, form, alpha,
                {tile, rows.slice(row, tile.rows), cols.slice(col, tile.cols), band.from(row, col)}, right,
                sum);
  });
}
TESSERA_INSTANTIATE(add_scaled_product);

// A row of B is used before it changes, and only then gets the multiples of the others.
template <Scalar T>
void multiply_triangular(const Triangular<TileView<T>>& a, const TileView<T>& b) {
  if (b.is_empty()) return;
  const Index steps = b.tile_rows();
  const bool is_lower = a.triangle == Triangle::lower;
  for (Index step = 0; step < steps; ++step) {
    const Index k = is_lower ? steps - 1 - step : step;
    const auto [first, end] = is_lower ? std::pair(k + 1, steps) : std::pair(Index{0}, k);
    update_trailing(always({step}), a.matrix.tiles(first, end, k, k + 1), b.row(k),
                    b.tiles(first, end, 0, b.tile_cols()), general_product<T>(1));
    for (Index j = 0; j < b.tile_cols(); ++j) trmm({step}, a.of(a.matrix(k, k)), b(k, j));
    a.matrix.column(k).release_remote_copies();
    b.row(k).release_remote_copies();
    b.graph().progress().milestone("triangular product", step + 1, steps);
  }
}
TESSERA_INSTANTIATE(multiply_triangular);

template <Scalar T>
void hermitian_update(Real<T> alpha, const TileView<T>& a, Real<T> beta, const TileView<T>& c) {
  scale(beta, c, Band::lower());
  for (Index k = 0; k < a.tile_cols(); ++k) {
    update_trailing(always({k}), a.column(k), adjoint(a.column(k)), c, hermitian_product<T>(alpha));
    a.column(k).release_remote_copies();
    a.graph().progress().milestone("Hermitian update", k + 1, a.tile_cols());
  }
}
TESSERA_INSTANTIATE(hermitian_update);

}  // namespace tessera::detail
