// Which rank, and which of its GPUs, owns each tile of a matrix.
#pragma once

#include <vector>

#include <span>
#include "runtime/graph/data_handle.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

// 2D block-cyclic. A rank's GPUs take its tile columns in turn.
struct Distribution {
  Grid grid;
  std::span<const int> ranks;  // one for each place, by rows

  [[nodiscard]] Owner owner(Position tile) const {
    return {ranks[static_cast<std::size_t>(tile.row % grid.rows * grid.cols + tile.col % grid.cols)],
            static_cast<int>(tile.col / grid.cols)};
  }

  // Tiles this far apart, down a column or along a row, have the same rank.
  [[nodiscard]] Index period(bool down_a_column) const { return down_a_column ? grid.rows : grid.cols; }
};

// The tiles that one rank owns in a column of tiles.
struct Share {
  Owner owner;
  Index first;
  Index period;
  Index end;

  [[nodiscard]] Index last() const { return first + (end - 1 - first) / period * period; }

  [[nodiscard]] std::vector<Index> tile_rows() const {
    std::vector<Index> rows;
    for (Index i = first; i < end; i += period) rows.push_back(i);
    return rows;
  }
};

}  // namespace tessera::detail
