// Measures the entries of some tiles of one column, and hands back a summary of each of its columns.
#pragma once

#include <span>
#include <vector>

#include "codelets/entrywise/entries.hpp"
#include "runtime/graph/host_future.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The tiles, which share an owner, and where each starts in its matrix.
template <Scalar T>
struct ColumnPieces {
  std::vector<Tile<T>> tiles;
  std::vector<Position> corners;
};

// make_measure(worker, block, other, corner) gives the measure for a tile; `other` is the matching tile of
// `others`, or the tile itself if there are none. inspect(summaries, first column) may throw.
template <Scalar T, class MakeMeasure, class Inspect>
void summarize_tiles(const ColumnPieces<T>& pieces, const std::vector<Tile<T>>& others, Band band,
                     const MakeMeasure& make_measure, const Inspect& inspect,
                     const HostFuture<ColumnSummary>::Slots& results) {
  submit(
      {"summarize", critical(1 + pieces.corners.front().col)},  // the first columns are needed first
      [=, corners = pieces.corners](auto& worker, const auto& blocks, const auto& other_blocks,
                                    std::span<ColumnSummary> slots) {
        update_summaries(worker, slots, [&](ColumnSummary* summaries) {
          for (std::size_t t = 0; t < blocks.size(); ++t) {
            const auto measure = make_measure(worker, blocks[t],
                                              (other_blocks.empty() ? blocks : other_blocks)[t], corners[t]);
            summarize_columns(worker, blocks[t], band.from(corners[t].row, corners[t].col), corners[t].row,
                              measure, summaries);
          }
        });
        inspect(slots, corners.front().col);
      },
      read(pieces.tiles), read(others), results);
}

}  // namespace tessera::detail
