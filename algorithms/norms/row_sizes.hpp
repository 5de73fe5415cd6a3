// A size for each row of a matrix. They stay in tiles, since a host would take longer over a million of them
// than a GPU over the whole matrix.
#pragma once

#include "algorithms/norms/measure_columns.hpp"
#include "codelets/entrywise/row_sizes.hpp"

namespace tessera::detail {

class RowSizes {
 public:
  // Zeros, for views whose rows are tiled like these.
  template <Scalar T>
  explicit RowSizes(const TileView<T>& like)
      : sizes_(part(blank_matrix<double>(like.graph(), like.row_tiling().skipped + like.rows, 1, like.tile()),
                    like.row_tiling().skipped, 0, like.rows, 1)) {}

  [[nodiscard]] const TileView<double>& column() const { return sizes_; }

  // Raises each to the largest magnitude in that row of A, whose columns have these weights.
  template <Scalar T>
  RowSizes& include(const TileView<T>& a, const LogWeights& columns = {}) {
    const SharedArray<Weight> weights = weights_of(columns, a.cols);
    a.for_each_tile([&](const Tile<T>& tile, Position corner) {
      raise_row_sizes(tile, weights.slice(corner.col, tile.cols), beside(corner));
    });
    return *this;
  }

  // A = diag(sizes / unit) A
  template <Scalar T>
  void weigh(double unit, const TileView<T>& a) const {
    a.for_each_tile(
        [&](const Tile<T>& tile, Position corner) { weigh_tile_rows(beside(corner), unit, tile); });
  }

  [[nodiscard]] double largest() const { return measure_magnitudes(sizes_, Band::all()).largest().front(); }

  // How many reach this positive size.
  [[nodiscard]] Index count_from(double least) const {
    const auto measure = [=](auto& /*worker*/, Input<double> block, Input<double> /*other*/,
                             Position /*corner*/) { return AtLeast{block, least}; };
    return static_cast<Index>(measure_columns<double>(sizes_, nullptr, Band::all(), measure).sums().front());
  }

 private:
  [[nodiscard]] Tile<double> beside(Position corner) const {
    return sizes_(sizes_.row_tiling().containing(corner.row), 0);
  }

  TileView<double> sizes_;
};

}  // namespace tessera::detail
