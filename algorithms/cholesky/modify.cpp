#include "algorithms/cholesky/modify.hpp"

#include <algorithm>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/eigen/phases.hpp"
#include "algorithms/qr/qr.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A row of tiles of V travels along the same row of L, whose tiles stay where they are.
template <Scalar T>
void rotate_into_factor(Change change, const TileView<T>& v, const TileView<T>& l) {
  const Index width = *std::ranges::lower_bound(rotated_widths, v.cols);
  TileList<T> rows;
  for (Index i = 0; i < l.tile_rows(); ++i) {
    const Tile<T>& row =
        rows.emplace_back(scratch_tile<T>(l.graph(), l.owner(i, 0), width, l.row_tiling().size(i)));
    v.row(i).for_each_tile([&](const Tile<T>& piece, Position at) {
      geadd(critical(0), 1, transpose(piece), 0, part(row, at.col, 0, piece.cols, piece.rows));
    });
  }
  for (Index k = 0; k < l.tile_cols(); ++k) {
    const auto row = [&](Index i) { return rows[static_cast<std::size_t>(i)]; };
    const Tile<T> rotations = make_rotations(critical(k), change, l(k, k), row(k));
    for (Index i = k + 1; i < l.tile_rows(); ++i)
      apply_rotations(i == k + 1 ? critical(k) : lookahead(k, i), change, rotations, l(i, k), row(i));
    rotations.release_remote_copies();
    l.graph().progress().milestone("change of the factor", k + 1, l.tile_cols());
  }
}

// Lᴴ is the R of [Lᴴ; Vᴴ], whose blank tiles cost nothing.
template <Scalar T>
TileView<T> updated_by_qr(const TileView<T>& l, const TileView<T>& v) {
  const Index below = l.tile_rows() > 1 ? l.tile_rows() * l.tile() : l.rows;
  const TileView<T> stack = blank_matrix<T>(l.graph(), below + v.cols, l.cols, l.tile());
  copy(adjoint(l), square(stack), Band::upper());
  copy(adjoint(v), part(stack, below, 0, v.cols, l.cols));
  factor_qr(stack);
  std::vector<T> signs = load_diagonal(square(stack));
  for (T& sign : signs) sign = static_cast<Real<T>>(std::real(sign) < 0 ? -1 : 1);
  scale_columns(signs, adjoint(square(stack)));
  return adjoint(square(stack));
}

}  // namespace

template <Scalar T>
TileView<T> modified_factor(Change change, const TileView<T>& l, const TileView<T>& v) {
  // Rotations have the least arithmetic, but run far below the rate of products.
  const Index most_rotated = l.graph().tuning().most_rotated_columns;
  if (change == Change::update && v.cols > most_rotated) return updated_by_qr(l, v);
  const TileView<T> factor = blank_like<T>(l);
  copy(l, factor, Band::lower());
  if (change == Change::downdate && v.cols > std::max(most_rotated, l.rows / most_rotated)) {
    const TileView<T> a = blank_like<T>(l);
    hermitian_update(1, factor, 0, a);
    hermitian_update(-1, v, 1, a);
    factor_cholesky(a);
    return a;
  }
  for (Index first = 0; first < v.cols; first += rotated_widths.back())
    rotate_into_factor(change, part(v, 0, first, v.rows, std::min(rotated_widths.back(), v.cols - first)),
                       factor);
  return factor;
}
TESSERA_INSTANTIATE(modified_factor);

template <Scalar T>
void factor_border(const TileView<T>& l, const TileView<T>& b, const TileView<T>& c) {
  solve_triangular(lower(l), b);
  hermitian_update(-1, adjoint(b), 1, c);
  factor_cholesky(c);
}
TESSERA_INSTANTIATE(factor_border);

}  // namespace tessera::detail
