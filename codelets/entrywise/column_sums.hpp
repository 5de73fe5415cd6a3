// Sums a term for each entry down the columns of several tiles, as fast as memory gives them. Unlike
// summarize_columns, a GPU takes all tiles in one kernel, and adds in no fixed order.
#pragma once

#include <span>
#include <vector>

#include "codelets/entrywise/summarize.hpp"
#include "codelets/entrywise/summed_tile.hpp"
#include "codelets/shared_array.hpp"

namespace tessera::detail {

// In place of a measure for measure_columns. The weights are those of the view's rows; without any, the terms
// are the entries' fingerprints.
template <Scalar T>
struct ColumnSums {
  SharedArray<RowWeight<T>> weights;
};

template <Scalar T, class Inspect>
void summarize_tiles(const ColumnPieces<T>& pieces, const std::vector<Tile<T>>& /*others*/, Band band,
                     const ColumnSums<T>& terms, const Inspect& /*inspect*/,
                     const HostFuture<ColumnSummary>::Slots& results) {
  submit(
      {"column sums", critical(0)},
      [band, all = terms.weights, corners = pieces.corners](auto& worker, const auto& blocks,
                                                            std::span<ColumnSummary> slots) {
        const Index first = corners.front().row;
        const RowWeight<T>* weights =
            all.size() == 0 ? nullptr : all.slice(first, all.size() - first).on(worker);
        std::vector<SummedTile<T>> tiles;
        for (std::size_t t = 0; t < blocks.size(); ++t) {
          const auto [row, col] = corners[t];
          tiles.push_back({blocks[t], band.from(row, col), Fingerprint<T>{blocks[t], row},
                           weights == nullptr ? nullptr : weights + (row - first)});
        }
        update_summaries(worker, slots, [&](ColumnSummary* summaries) {
          sum_columns(worker, std::span<const SummedTile<T>>(tiles), summaries);
        });
      },
      read(pieces.tiles), results);
}

}  // namespace tessera::detail
