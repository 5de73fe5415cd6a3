// A Fourier transform needs a whole column on one device. These move columns there from a view, and back.
#pragma once

#include <algorithm>

#include "algorithms/structured/displacement.hpp"
#include "codelets/entrywise/add.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
TileView<T> columns_in(const TileView<T>& a, Index first, Index count) {
  return part(a, 0, first, a.rows, count);
}

template <Scalar T>
Tile<T> join_columns(const TileView<T>& a, Owner owner = {}) {
  const Tile<T> whole = scratch_tile<T>(a.graph(), owner, a.rows, a.cols);
  a.for_each_tile([&](const Tile<T>& tile, Position corner) {
    geadd({}, 1, tile, 0, part(whole, corner.row, corner.col, tile.rows, tile.cols));
  });
  return whole;
}

template <Scalar T>
void distribute_columns(const Tile<T>& whole, const TileView<T>& a) {
  a.for_each_tile([&](const Tile<T>& tile, Position corner) {
    geadd({}, 1, part(whole, corner.row, corner.col, tile.rows, tile.cols), 0, tile);
  });
}

// M X. The devices share the columns.
template <Scalar T>
TileView<T> mapped(const LinearMap<T>& map, const TileView<T>& x) {
  constexpr Index most_entries_a_task = Index{1} << 22;
  Graph& graph = x.graph();
  const TileView<T> y = blank_matrix<T>(graph, x.rows, x.cols, x.tile());
  const Index width = std::clamp<Index>(most_entries_a_task / x.rows, 1,
                                        std::max<Index>(ceil_div(x.cols, graph.machine().devices), 1));
  for (Index j = 0; j < x.cols; j += width) {
    const Index cols = std::min(width, x.cols - j);
    const Owner owner = graph.machine().owner_in_turn(j / width);
    const Tile<T> result = scratch_tile<T>(graph, owner, x.rows, cols);
    map(join_columns(part(x, 0, j, x.rows, cols), owner), result);
    distribute_columns(result, part(y, 0, j, x.rows, cols));
  }
  return y;
}

}  // namespace tessera::detail
