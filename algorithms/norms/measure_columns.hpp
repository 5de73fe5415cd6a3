// Submits a survey with any measure. The measure and the inspection are as for summarize_tiles.
#pragma once

#include <map>

#include "algorithms/norms/column_stats.hpp"
#include "codelets/entrywise/summarize.hpp"

namespace tessera::detail {

struct AcceptAnything {
  void operator()(std::span<const ColumnSummary> /*summaries*/, Index /*first_column*/) const {}
};

// One task for each rank's share of each column of tiles. Blank tiles add nothing, unless they are compared.
template <Scalar T, class MakeMeasure, class Inspect = AcceptAnything>
ColumnStats measure_columns(const TileView<T>& a, const TileView<T>* other, Band band,
                            const MakeMeasure& make_measure, const Inspect& inspect = {}) {
  ColumnStats result(a.graph(), a.cols);
  for (Index j = 0; j < a.tile_cols(); ++j) {
    const Index first_column = a.corner(0, j).col;
    std::map<int, std::pair<ColumnPieces<T>, std::vector<Tile<T>>>> by_rank;
    a.column(j).for_each_tile(
        [&](const Tile<T>& tile, Position corner) {
          if (tile.is_blank() && other == nullptr) return;
          auto& [pieces, others] = by_rank[tile.owner().rank];
          pieces.tiles.push_back(tile);
          pieces.corners.push_back({corner.row, first_column});
          if (other != nullptr) others.push_back((*other)(a.row_tiling().containing(corner.row), j));
        },
        band.from(0, first_column));
    for (const auto& [rank, share] : by_rank) {
      summarize_tiles(share.first, share.second, band, make_measure, inspect, result.future());
    }
    if (other != nullptr) other->column(j).release_remote_copies();
  }
  return result;
}

}  // namespace tessera::detail
