// B = A B, for a triangular A.
#pragma once

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

template <Scalar T>
void trmm(Priority priority, const Triangular<Tile<T>>& a, const Tile<T>& b);

}  // namespace tessera::detail
