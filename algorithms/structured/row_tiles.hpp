// A tall array as tiles of consecutive rows, which may have any heights and lie anywhere.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "codelets/movement/stack.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
struct RowsFrom {
  Index first;
  Tile<T> rows;

  [[nodiscard]] Index end() const { return first + rows.rows; }
};

// From the top down.
template <Scalar T>
using RowTiles = std::vector<RowsFrom<T>>;

// The devices take them in turn, from the one whose turn is given.
template <Scalar T>
RowTiles<T> blank_rows(Graph& graph, Index rows, Index cols, Index height, Index turn = 0) {
  RowTiles<T> tiles;
  for (Index first = 0; first < rows; first += height) {
    const Owner owner = graph.machine().owner_in_turn(turn + first / height);
    tiles.push_back({first, scratch_tile<T>(graph, owner, std::min(height, rows - first), cols)});
  }
  return tiles;
}

// Of a view that is one column of tiles.
template <Scalar T>
RowTiles<T> row_tiles(const TileView<T>& a) {
  RowTiles<T> tiles;
  a.for_each_tile([&](const Tile<T>& tile, Position corner) { tiles.push_back({corner.row, tile}); });
  return tiles;
}

template <Scalar T>
Index width_of(const RowTiles<T>& a) {
  return a.front().rows.cols;
}

template <Scalar T>
RowTiles<T> columns_in(RowTiles<T> a, Index first, Index count) {
  for (RowsFrom<T>& tile : a) tile.rows = part(tile.rows, 0, first, tile.rows.rows, count);
  return a;
}

template <Scalar T>
TileView<T> columns_in(const TileView<T>& a, Index first, Index count) {
  return part(a, 0, first, a.rows, count);
}

// The parts that hold rows [first, end).
template <Scalar T>
TileList<T> tiles_between(const RowTiles<T>& a, Index first, Index end) {
  TileList<T> list;
  for (auto tile = std::ranges::upper_bound(a, first, {}, &RowsFrom<T>::end);
       tile != a.end() && tile->first < end; ++tile) {
    const Index top = std::max(first, tile->first);
    list.push_back(part(tile->rows, top - tile->first, 0, std::min(end, tile->end()) - top, tile->rows.cols));
  }
  return list;
}

// Fills the target from row `first` on.
template <Scalar T>
void copy_rows(const RowTiles<T>& source, Index first, const Tile<T>& target) {
  if (!target.is_empty()) stack_tiles({}, tiles_between(source, first, first + target.rows), target);
}

template <Scalar T>
void copy_rows(const RowTiles<T>& source, const RowTiles<T>& target) {
  for (const auto& [first, rows] : target) copy_rows(source, first, rows);
}

// Rows [first, end) as one tile there, which is a copy only if it must be.
template <Scalar T>
Tile<T> rows_at(Owner owner, const RowTiles<T>& source, Index first, Index end) {
  const TileList<T> parts = tiles_between(source, first, end);
  if (parts.size() == 1 && parts[0].owner().rank == owner.rank) return parts[0];
  const Tile<T> whole = scratch_tile<T>(parts[0].graph(), owner, end - first, parts[0].cols);
  stack_tiles({}, parts, whole);
  return whole;
}

// Submits Y = M X, for different n × k arrays.
template <Scalar T>
using LinearMap = std::function<void(const RowTiles<T>& x, const RowTiles<T>& y)>;

// M X
template <Scalar T>
TileView<T> mapped(const LinearMap<T>& map, const TileView<T>& x) {
  const TileView<T> y = blank_matrix<T>(x.graph(), x.rows, x.cols, x.tile());
  const Tiling across = x.col_tiling();
  // X's tiles may start elsewhere than Y's.
  for (Index j = 0, count = 0; j < x.cols; j += count) {
    count = std::min(across.start(across.containing(j) + 1), (j / y.tile() + 1) * y.tile()) - j;
    map(row_tiles(columns_in(x, j, count)), row_tiles(columns_in(y, j, count)));
  }
  return y;
}

}  // namespace tessera::detail
