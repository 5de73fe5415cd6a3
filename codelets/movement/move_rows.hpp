// Carries rows between the tiles of a column and a pack buffer, which is the one message between two ranks.
#pragma once

#include <vector>

#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/shared_array.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Row i of the pack buffer is the row rows[i] of the tiles.
template <Scalar T>
void pack_rows(Priority priority, const SharedArray<RowAddress>& rows, const std::vector<Tile<T>>& tiles,
               const Tile<T>& buffer);

template <Scalar T>
void unpack_rows(Priority priority, const SharedArray<RowAddress>& rows, const Tile<T>& buffer,
                 const std::vector<Tile<T>>& tiles);

}  // namespace tessera::detail
