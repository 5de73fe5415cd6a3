// A factorization of a matrix that is larger than the GPUs takes it in slabs of tile columns. A slab stays on
// the GPUs while the finished columns stream past it, so each of those travels once a slab, not once a step.
#pragma once

#include <algorithm>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

struct ColumnRange {
  Index first;
  Index end;
};

// Each column of tiles has these bytes. Where all fit, there is one slab.
std::vector<ColumnRange> plan_slabs(const Machine& machine, const std::vector<double>& column_bytes);

// For a matrix of which the band is used.
template <class T>
std::vector<ColumnRange> slabs_of(const TileView<T>& a, Band band) {
  std::vector<double> column_bytes;
  for (Index j = 0; j < a.tile_cols(); ++j) {
    const Index rows = a.rows - band.begin(a.corner(0, j).col);
    column_bytes.push_back(volume(rows, a.col_tiling().size(j), sizeof(T)));
  }
  return plan_slabs(a.graph().machine(), column_bytes);
}

// Calls visit(slab) from left to right, for work that changes the slab.
template <class T, class Visit>
void for_each_slab(const TileView<T>& a, Band band, const Visit& visit) {
  for (const ColumnRange slab : slabs_of(a, band)) {
    visit(slab);
    if (slab.end == a.tile_cols()) return;
    // Otherwise the next slab's tasks would fill idle moments, and evict this one's tiles.
    a.graph().wait();
    a.tiles(0, a.tile_rows(), slab.first, slab.end)
        .for_each_tile(
            [](const Tile<T>& tile, Position /*corner*/) { tile.graph().executor().write_back(*tile.data); },
            band.from(0, a.corner(0, slab.first).col));
  }
}

}  // namespace tessera::detail
