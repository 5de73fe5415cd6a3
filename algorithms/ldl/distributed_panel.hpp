// A panel of the pivoted L D Lᴴ that stays where it is.
#pragma once

#include <optional>

#include "codelets/ldl/complete_pivoting.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// The owner of the panel's square proposes pivots, the other ranks form their multipliers, and the pivots
// stand up to the first that has one too large. The panel ends up in the new order: L − I for the pivots,
// then the delayed columns, which are still to be updated. If fewer than half stand, it returns none and
// leaves the panel as it was.
template <Scalar T>
std::optional<LdlPivots<T>> try_distributed_panel(Priority priority, Symmetry symmetry,
                                                  const TileView<T>& panel);

}  // namespace tessera::detail
