// A = L Lᴴ for several tiles at once, by one vendor call on a copy.
#pragma once

#include "runtime/graph/priority.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Leaves L in the leading corner of `l`, and only reads A. It fails as `potrf` does.
template <Scalar T>
void potrf_whole(Priority priority, const TileView<T>& a, const Tile<T>& l, Index first_row);

}  // namespace tessera::detail
