// The entries that a tile shares with one rank's array. They form a rectangle in the array and in a pack
// buffer, and are spread out in the tile.
#pragma once

#include <cstddef>
#include <cstdint>

#include "codelets/entrywise/entries.hpp"
#include "tiles/block_cyclic_range.hpp"

namespace tessera::detail {

struct Piece {
  BlockCyclicRange rows;
  BlockCyclicRange cols;
  Band band;         // in the tile
  std::size_t tile;  // among those that its pack buffer serves
  Index buffer_row;
};

// Which end of a copy is the tile.
enum class TileEnd : std::uint8_t { neither, source, target };

template <Scalar T>
struct CopyPiece {
  Piece piece;
  TileEnd tile_end;
  Entries<const T> source;
  Entries<T> target;

  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Index row = piece.rows[i];
    const Index col = piece.cols[j];
    if (col - row < piece.band.first || col - row > piece.band.last) return;
    const Number<T> value = tile_end == TileEnd::source ? source(row, col) : source(i, j);
    tile_end == TileEnd::target ? target.set(row, col, value) : target.set(i, j, value);
  }
};

}  // namespace tessera::detail
