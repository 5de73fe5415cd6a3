// Arithmetic on views whose columns are separate vectors, in few tasks. The operands' tiles conform.
#pragma once

#include <optional>
#include <vector>

#include "algorithms/blas/copy.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "codelets/mixed/column_tasks.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// A rank's tiles in column j.
template <Scalar T>
ColumnPieces<T> share_of(const TileView<T>& a, const Share& share, Index j) {
  ColumnPieces<T> pieces{a.column(j).tile_list(share), {}};
  for (const Index i : share.tile_rows()) pieces.corners.push_back(a.corner(i, j));
  return pieces;
}

// Calls visit(share, j) for each rank's share of each column of tiles.
template <Scalar T, class Visit>
void for_each_share(const TileView<T>& a, const Visit& visit) {
  for (Index j = 0; j < a.tile_cols(); ++j) {
    for (const Share& share : a.column(j).shares()) visit(share, j);
  }
}

inline SharedArray<int> no_exponents() { return SharedArray(std::vector<int>{}); }

// target = 2^rows · source · 2^cols
template <Scalar From, Scalar To>
void convert(const TileView<From>& source, const TileView<To>& target,
             const SharedArray<int>& rows = no_exponents(), const SharedArray<int>& cols = no_exponents()) {
  for_each_share(source, [&](const Share& share, Index j) {
    convert_tiles(rows, share_of(source, share, j), cols, share_of(target, share, j).tiles);
  });
}

// Y = X diag(factors) + Y
template <Scalar T>
void add_multiples(const std::vector<T>& factors, const TileView<T>& x, const TileView<T>& y) {
  const SharedArray<T> all(factors);
  for_each_share(y, [&](const Share& share, Index j) {
    add_column_multiples(all.slice(y.corner(0, j).col, y.col_tiling().size(j)), share_of(x, share, j).tiles,
                         share_of(y, share, j).tiles);
  });
}

// Y = alpha A X + beta Y, for one column of tiles A and one row of tiles X.
template <Scalar Held, Scalar T>
void multiply_column(Priority priority, Real<T> alpha, const TileView<Held>& a, const TileView<T>& x,
                     Real<T> beta, const TileView<T>& y) {
  for_each_share(y, [&](const Share& share, Index j) {
    multiply_stack(priority, alpha, share_of(a, share, 0).tiles, x(0, j), beta, share_of(y, share, j).tiles);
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
