// Submits a pass with any measure. The measure and the inspection are as for summarize_tiles.
#pragma once

#include <map>

#include "algorithms/norms/column_stats.hpp"
#include "codelets/entrywise/summarize.hpp"

namespace tessera::detail {

struct AcceptAnything {
  void operator()(std::span<const ColumnSummary> /*summaries*/, Index /*first_column*/) const {}
};

// One task for each GPU's or rank's share of each column of tiles. Blank tiles add nothing, unless they are
// compared.
template <Scalar T, class MakeMeasure, class Inspect = AcceptAnything>
ColumnStats measure_columns(const TileView<T>& a, const TileView<T>* other, Band band,
                            const MakeMeasure& make_measure, const Inspect& inspect = {}) {
  ColumnStats result(a.graph(), a.cols);
  for (Index j = 0; j < a.tile_cols(); ++j) {
    for (const Share& share : a.column(j).shares()) {
      std::map<Index, std::pair<ColumnPieces<T>, TileList<T>>> by_gpu;
      for (const Index i : share.tile_rows()) {
        const Position corner = a.corner(i, j);
        const Region shape{{}, a.row_tiling().size(i), a.col_tiling().size(j)};
        if (!band.from(corner.row, corner.col).touches(shape) || (other == nullptr && a(i, j).is_blank()))
          continue;
        auto& [pieces, others] = by_gpu[a.owner(i, j).gpu % a.graph().machine().gpus_per_rank];
        pieces.tiles.push_back(a(i, j));
        pieces.corners.push_back(corner);
        if (other != nullptr) others.push_back((*other)(i, j));
      }
      for (const auto& [gpu, own] : by_gpu) {
        summarize_tiles(own.first, own.second, band, make_measure, inspect,
                        result.slots(gpu, a.corner(0, j).col, a.col_tiling().size(j)));
      }
    }
    if (other != nullptr) other->column(j).release_remote_copies();
  }
  return result;
}

}  // namespace tessera::detail
