// Arithmetic on views whose columns are separate vectors, in few tasks. The operands' tiles conform.
#pragma once

#include <optional>
#include <vector>

#include "algorithms/blas/copy.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "codelets/mixed/column_tasks.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// The tiles of column j that live with tile (first, j), from that one down.
template <Scalar T>
ColumnPieces<T> share_of(const TileView<T>& a, Index first, Index j) {
  ColumnPieces<T> share;
  const Tiling rows = a.row_tiling();
  for (Index i = first; i < rows.count(); i += rows.period) {
    share.tiles.push_back(a(i, j));
    share.corners.push_back(a.corner(i, j));
  }
  return share;
}

// Calls visit(first, j) for each share.
template <Scalar T, class Visit>
void for_each_share(const TileView<T>& a, const Visit& visit) {
  for (Index j = 0; j < a.tile_cols(); ++j) {
    for (Index first = 0; first < std::min(a.tile_rows(), a.row_tiling().period); ++first) visit(first, j);
  }
}

inline SharedArray<int> no_exponents() { return SharedArray<int>({}); }

// target = 2^rows · source · 2^cols
template <Scalar From, Scalar To>
void convert(const TileView<From>& source, const TileView<To>& target,
             const SharedArray<int>& rows = no_exponents(), const SharedArray<int>& cols = no_exponents()) {
  for_each_share(source, [&](Index first, Index j) {
    convert_tiles(rows, share_of(source, first, j), cols, share_of(target, first, j).tiles);
  });
}

// Y = X diag(factors) + Y
template <Scalar T>
void add_multiples(const std::vector<T>& factors, const TileView<T>& x, const TileView<T>& y) {
  const SharedArray<T> all(factors);
  for_each_share(y, [&](Index first, Index j) {
    add_column_multiples(all.slice(y.corner(0, j).col, y.col_tiling().size(j)), share_of(x, first, j).tiles,
                         share_of(y, first, j).tiles);
  });
}

// Y = alpha A X + beta Y, for one column of tiles A and one row of tiles X.
template <Scalar Held, Scalar T>
void multiply_column(Priority priority, Real<T> alpha, const TileView<Held>& a, const TileView<T>& x,
                     Real<T> beta, const TileView<T>& y) {
  for_each_share(y, [&](Index first, Index j) {
    multiply_stack(priority, alpha, share_of(a, first, 0).tiles, x(0, j), beta, share_of(y, first, j).tiles);
  });
  x.release_remote_copies();
}

// Of |2^rows · A|².
template <Scalar T>
ColumnStats measure_scaled_squares(const SharedArray<int>& rows, const TileView<T>& a);

// xᴴ y for each pair of columns. It is submitted now and read later, so that several can run together.
template <Scalar T>
class ColumnDots {
 public:
  ColumnDots(const TileView<T>& x, const TileView<T>& y);

  [[nodiscard]] std::vector<T> values();

 private:
  ColumnStats real_parts_;
  std::optional<ColumnStats> imaginary_parts_;
};

}  // namespace tessera::detail
