#pragma once

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// C = (I − V T Vᴴ) C in one task, for a column of tiles and a V that has a tile for each of them.
template <Scalar T>
void larfb(Priority priority, const TileList<T>& v, const Tile<T>& t, const TileList<T>& c);

}  // namespace tessera::detail
