#pragma once

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The targets, one below the other and of one owner, get the pieces, one below the other. Of a piece from
// elsewhere, nothing more is sent.
template <Scalar T>
void restack(Priority priority, TileList<T> pieces, const TileList<T>& targets);

}  // namespace tessera::detail
