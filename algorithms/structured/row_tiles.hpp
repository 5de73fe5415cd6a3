// A tall array as tiles of consecutive rows, which may have any heights and lie anywhere.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "codelets/movement/restack.hpp"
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
  if (!target.is_empty()) restack({}, tiles_between(source, first, first + target.rows), {target});
}

// Small neighbours with one owner share a task.
template <Scalar T>
void copy_rows(const RowTiles<T>& source, const RowTiles<T>& target) {
  constexpr Index enough_entries = Index{1} << 20;
  const auto memory_of = [](const Tile<T>& tile) { return tile.graph().machine().memory_of(tile.owner()); };
  for (auto next = target.begin(); next != target.end();) {
    const auto& [first, rows] = *next;
    TileList<T> run;
    do {
      run.push_back((next++)->rows);
    } while (next != target.end() && memory_of(next->rows) == memory_of(rows) &&
             next->rows.data != std::prev(next)->rows.data &&
             (next->first - first) * rows.cols < enough_entries);
    restack({}, tiles_between(source, first, std::prev(next)->end()), run);
  }
}

// Rows [first, end) as one tile there, which is a copy only if it must be.
template <Scalar T>
Tile<T> rows_at(Owner owner, const RowTiles<T>& source, Index first, Index end) {
  const TileList<T> parts = tiles_between(source, first, end);
  if (parts.size() == 1 && parts[0].owner().rank == owner.rank) return parts[0];
  const Tile<T> whole = scratch_tile<T>(parts[0].graph(), owner, end - first, parts[0].cols);
  restack({}, parts, {whole});
  return whole;
}

// Submits Y = M X, for different n × k arrays.
template <Scalar T>
using LinearMap = std::function<void(const RowTiles<T>& x, const RowTiles<T>& y)>;

// Y = M X, for views in any tiles.
template <Scalar T>
void apply_map(const LinearMap<T>& map, const TileView<T>& x, const TileView<T>& y) {
  const auto end_of_tile = [](const Tiling& across, Index j) {
    return across.start(across.containing(j) + 1);
  };
  for (Index j = 0, count = 0; j < x.cols && x.rows > 0; j += count) {
    count = std::min(end_of_tile(x.col_tiling(), j), end_of_tile(y.col_tiling(), j)) - j;
    map(row_tiles(columns_in(x, j, count)), row_tiles(columns_in(y, j, count)));
  }
}

template <Scalar T>
TileView<T> mapped(const LinearMap<T>& map, const TileView<T>& x) {
  const TileView<T> y = blank_matrix<T>(x.graph(), x.rows, x.cols, x.tile());
  apply_map(map, x, y);
  return y;
}

// Columns are handled whole, so tall tiles only save tasks.
template <Scalar T>
TileView<T> blank_vectors(Graph& graph, Index n, Index count) {
  constexpr Index tall = Index{1} << 17;
  return blank_matrix<T>(graph, n, count, count <= 256 ? tall : largest_tile);
}

// As `copy`, in few tasks where one of the two has tall tiles.
template <Scalar T>
void copy_vectors(const TileView<T>& x, const TileView<T>& y) {
  apply_map<T>([](const RowTiles<T>& source, const RowTiles<T>& target) { copy_rows(source, target); }, x, y);
}

}  // namespace tessera::detail
