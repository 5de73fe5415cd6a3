// Lets a task's body treat the tiles of a lower triangle, or trapezoid, as one array.
#pragma once

#include <vector>

#include "codelets/entrywise/add.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// The fastest products need aligned columns.
inline Index aligned_length(Index rows) {
  constexpr Index alignment = 16;
  return ceil_div(rows, alignment) * alignment;
}

// Uninitialized.
template <Scalar T, class Worker>
Block<T> aligned_scratch(Worker& worker, Index rows, Index cols) {
  return part(scratch_block<T>(worker, aligned_length(rows), cols), 0, 0, rows, cols);
}

class LowerTiles {
 public:
  // Appends the view's tiles, as the task should get them.
  template <Scalar T>
  LowerTiles(const TileView<T>& a, std::vector<Tile<T>>& tiles) : rows_(a.rows), cols_(a.cols) {
    a.for_each_tile(
        [&](const Tile<T>& tile, Position corner) {
          tiles.push_back(tile);
          corners_.push_back(corner);
        },
        Band::lower());
  }

  template <class Worker, class Element, Scalar T>
  void join_into(Worker& worker, const std::vector<Block<Element>>& tiles, Block<T> whole) const {
    for (std::size_t t = 0; t < tiles.size(); ++t)
      copy_block(worker, tiles[t], piece(whole, t, tiles[t]), band(t));
  }

  template <class Worker, Scalar T>
  [[nodiscard]] Block<T> join(Worker& worker, const std::vector<Block<T>>& tiles) const {
    const Block<T> whole = aligned_scratch<T>(worker, rows_, cols_);
    join_into(worker, tiles, whole);
    return whole;
  }

  template <class Worker, Scalar T>
  void split(Worker& worker, Block<T> whole, const std::vector<Block<T>>& tiles) const {
    for (std::size_t t = 0; t < tiles.size(); ++t)
      copy_block(worker, piece(whole, t, tiles[t]), tiles[t], band(t));
  }

 private:
  template <Scalar T>
  [[nodiscard]] Block<T> piece(Block<T> whole, std::size_t t, const Region& tile) const {
    return part(whole, corners_[t].row, corners_[t].col, tile.rows, tile.cols);
  }
  [[nodiscard]] Band band(std::size_t t) const {
    return Band::lower().from(corners_[t].row, corners_[t].col);
  }

  Index rows_;
  Index cols_;
  std::vector<Position> corners_;
};

}  // namespace tessera::detail
