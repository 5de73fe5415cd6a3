#pragma once

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The target gets the pieces, one below the other. Of a piece from elsewhere, nothing more is sent.
template <Scalar T>
void stack_tiles(Priority priority, TileList<T> pieces, const Tile<T>& target);

}  // namespace tessera::detail
