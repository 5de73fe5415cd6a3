// A step of P A Pᵀ = L D Lᴴ: eliminates what it stably can of a panel, with pivots from its leading square.
#pragma once

#include "codelets/ldl/panel_outcome.hpp"
#include "runtime/graph/priority.hpp"
#include "tessera/error.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// The panel is the leading columns of a lower triangle. It runs at its last diagonal tile, and ends up with
// L − I and the delayed part of the Schur complement. `first_row` is for errors. Waits for the task.
template <Scalar T>
PanelOutcome<T> sytrf(Priority priority, Symmetry symmetry, const TileView<T>& panel, Index first_row);

Error factors_overflow(Index row);

}  // namespace tessera::detail
