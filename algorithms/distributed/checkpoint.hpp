#pragma once

#include <utility>

#include "codelets/entrywise/add.hpp"

namespace tessera::detail {

// Copies of some tiles, each with its owner, for a fast method that can tell only afterwards if it has
// failed.
template <Scalar T>
class Checkpoint {
 public:
  Checkpoint(Priority priority, TileList<T> tiles) : priority_(priority), tiles_(std::move(tiles)) {
    for (const Tile<T>& tile : tiles_)
      geadd(priority_, 1, tile, 0, copies_.emplace_back(scratch_like(tile, tile.owner())));
  }

  void restore() const {
    for (std::size_t i = 0; i < tiles_.size(); ++i) geadd(priority_, 1, copies_[i], 0, tiles_[i]);
  }

 private:
  Priority priority_;
  TileList<T> tiles_;
  TileList<T> copies_;
};

}  // namespace tessera::detail
