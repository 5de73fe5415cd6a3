// A region on a tiled matrix, at any offset and in any orientation: what algorithms work on.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "tiles/band.hpp"
#include "tiles/region.hpp"
#include "tiles/tile.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail {

// How the rows, or the columns, of a view fall into tiles. The first and the last may be short.
struct Tiling {
  Index length;
  Index tile;
  Index skipped;  // of the first tile, by the view's offset
  Index period;   // tiles this far apart live on the same row, or column, of the grid

  [[nodiscard]] Index count() const { return length == 0 ? 0 : ceil_div(skipped + length, tile); }
  [[nodiscard]] Index start(Index i) const { return std::clamp<Index>(i * tile - skipped, 0, length); }
  [[nodiscard]] Index size(Index i) const { return start(i + 1) - start(i); }
  [[nodiscard]] Index containing(Index position) const { return (position + skipped) / tile; }
};

// Copies refer to the same entries, and keep them alive.
template <class T>
struct TileView : Region {
  std::shared_ptr<TileStore> store;

  [[nodiscard]] Graph& graph() const { return store->graph(); }
  [[nodiscard]] Index tile() const { return store->shape().tile; }

  [[nodiscard]] Tiling row_tiling() const { return tiling(rows, !transposed); }
  [[nodiscard]] Tiling col_tiling() const { return tiling(cols, transposed); }
  [[nodiscard]] Index tile_rows() const { return row_tiling().count(); }
  [[nodiscard]] Index tile_cols() const { return col_tiling().count(); }

  // Where tile (i, j) starts in the view.
  [[nodiscard]] Position corner(Index i, Index j) const {
    return {row_tiling().start(i), col_tiling().start(j)};
  }

  // Tile rows [i, i_end) and tile columns [j, j_end).
  [[nodiscard]] TileView tiles(Index i, Index i_end, Index j, Index j_end) const {
    const Position first = corner(i, j);
    const Position last = corner(i_end, j_end);
    return part(*this, first.row, first.col, last.row - first.row, last.col - first.col);
  }
  [[nodiscard]] TileView from(Index i, Index j) const { return tiles(i, tile_rows(), j, tile_cols()); }
  [[nodiscard]] TileView row(Index i) const { return tiles(i, i + 1, 0, tile_cols()); }
  [[nodiscard]] TileView column(Index j) const { return tiles(0, tile_rows(), j, j + 1); }

  // Which of its matrix's tiles that is.
  [[nodiscard]] Position stored_tile(Index i, Index j) const {
    const Position first = corner(i, j);
    const auto [row, col] = stored(first.row, first.col);
    return {row / tile(), col / tile()};
  }
  [[nodiscard]] Owner owner(Index i, Index j) const { return store->distribution().owner(stored_tile(i, j)); }

  // Of a view that is one column of tiles, in the order of their first tiles.
  [[nodiscard]] std::vector<Share> shares() const {
    const Tiling down = row_tiling();
    std::vector<Share> all;
    for (Index i = 0; i < std::min(down.count(), down.period) && cols > 0; ++i)
      all.push_back({owner(i, 0), i, down.period, down.count()});
    return all;
  }

  // Whether no tile is blank or has copies, in a view that is not empty.
  [[nodiscard]] bool is_settled() const {
    return store->is_settled(stored_tile(0, 0), stored_tile(tile_rows() - 1, tile_cols() - 1));
  }

  Tile<T> operator()(Index i, Index j) const {
    const Position first = corner(i, j);
    const auto [row, col] = stored(first.row, first.col);
    const Region region{
        {row % tile(), col % tile()}, row_tiling().size(i), col_tiling().size(j), transposed, conjugated};
    return {region, store->data(row / tile(), col / tile()), store->rows_in_tile(row / tile())};
  }

  // Calls visit(tile, corner) for each tile that touches the band, by columns.
  template <class Visit>
  void for_each_tile(const Visit& visit, Band band = Band::all()) const {
    const Tiling down = row_tiling();
    const Tiling across = col_tiling();
    for (Index j = 0; j < across.count(); ++j) {
      const Index begin = band.begin(across.start(j));
      const Index end = band.end(across.start(j + 1) - 1, rows);
      if (begin >= end) continue;
      for (Index i = down.containing(begin); i <= down.containing(end - 1); ++i)
        visit((*this)(i, j), corner(i, j));
    }
  }

  [[nodiscard]] std::vector<Tile<T>> tile_list() const {
    std::vector<Tile<T>> list;
    for_each_tile([&](const Tile<T>& each_tile, Position /*corner*/) { list.push_back(each_tile); });
    return list;
  }

  [[nodiscard]] TileList<T> tile_list(const Share& share) const {
    TileList<T> list;
    for (const Index i : share.tile_rows()) list.push_back((*this)(i, 0));
    return list;
  }

  void release_remote_copies() const {
    for_each_tile([](const Tile<T>& each_tile, Position /*corner*/) { each_tile.release_remote_copies(); });
  }

 private:
  [[nodiscard]] Tiling tiling(Index length, bool of_stored_rows) const {
    return {length, tile(), (of_stored_rows ? origin.row : origin.col) % tile(),
            store->distribution().period(of_stored_rows)};
  }
};

template <class T>
TileView<T> view_of(std::shared_ptr<TileStore> store) {
  const Region whole{{}, store->shape().rows, store->shape().cols};
  return {whole, std::move(store)};
}

// A new matrix of zeros. Its memory goes when the last view of it and its last task have.
template <class T>
TileView<T> blank_matrix(Graph& graph, Index rows, Index cols, Index tile) {
  return view_of<T>(std::make_shared<TileStore>(graph, TileStore::Shape{rows, cols, tile, sizeof(T)}));
}

}  // namespace tessera::detail
