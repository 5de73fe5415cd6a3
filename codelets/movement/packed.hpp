// A task that uses part of a tile from elsewhere would be sent the whole of it.
#pragma once

#include "codelets/entrywise/add.hpp"
#include "runtime/graph/graph.hpp"

namespace tessera::detail {

// The piece itself, or a copy of it alone if that is less to send to the reader.
template <Scalar T>
Tile<T> packed_for(Owner reader, const Tile<T>& piece, Priority priority = critical(0)) {
  const Machine& machine = piece.graph().machine();
  if (machine.memory_of(piece.owner()) == machine.memory_of(reader) || piece.is_whole()) return piece;
  const Tile<T> buffer = scratch_tile<T>(piece.graph(), piece.owner(), piece.rows, piece.cols);
  geadd(priority, 1, piece, 0, buffer);
  return buffer;
}

}  // namespace tessera::detail
