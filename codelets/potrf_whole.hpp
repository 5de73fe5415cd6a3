// A = L Lᴴ for several tiles at once, by one vendor call on a copy.
#pragma once

#include "runtime/priority.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// As for `potrf`.
template <Scalar T>
void potrf_whole(Priority priority, const TileView<T>& a, Index first_row);

}  // namespace tessera::detail
