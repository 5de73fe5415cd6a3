// A step of P A Pᵀ = L D Lᴴ: eliminates what it stably can of a panel, with pivots from its leading square.
#pragma once

#include <vector>

#include "codelets/ldl/complete_pivoting.hpp"
#include "runtime/graph/priority.hpp"
#include "tessera/error.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
struct PanelOutcome {
  // The order covers all of the panel's columns: first those that `d` has pivots for, then the delayed ones.
  LdlPivots<T> pivots;
  // If most were delayed: the rows that should start the next panel, counted from the first delayed one.
  std::vector<Index> wanted;
};

// The panel is the leading columns of a lower triangle. It runs at its last diagonal tile, and ends up with
// L − I and the delayed part of the Schur complement. `first_row` is for errors. Waits for the task.
template <Scalar T>
PanelOutcome<T> sytrf(Priority priority, Symmetry symmetry, const TileView<T>& panel, Index first_row);

Error factors_overflow(Index row);

}  // namespace tessera::detail
