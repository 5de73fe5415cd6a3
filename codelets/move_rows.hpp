// Carries rows between the tiles of a column and a parcel, which is the one message between two ranks.
#pragma once

#include <vector>

#include "codelets/entry_operations.hpp"
#include "codelets/shared_array.hpp"
#include "runtime/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The first counts[0] moves concern the first tile, and so on.
struct MovesByTile {
  SharedArray<RowMove> moves;
  std::vector<Index> counts;
};

// Each move goes from a row of its tile to a row of the parcel, and together they fill the parcel.
template <Scalar T>
void pack_rows(Priority priority, const MovesByTile& plan, const std::vector<Tile<T>>& tiles,
               const Tile<T>& parcel);

// Each move goes from a row of the parcel to a row of its tile.
template <Scalar T>
void unpack_rows(Priority priority, const MovesByTile& plan, const Tile<T>& parcel,
                 const std::vector<Tile<T>>& tiles);

}  // namespace tessera::detail
