// The tasks of a panel of the pivoted L D Lᴴ that spans ranks.
#pragma once

#include "codelets/ldl/panel_outcome.hpp"
#include "codelets/shared_array.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
struct Proposal {
  FutureOutcome<T> outcome;
  Tile<T> factors;    // L − I, in the columns that have pivots
  Tile<T> reordered;  // the square itself, in the new order
};

// Factorizes a copy of the lower triangle `leading`, with pivots that also suit a sample of the rows below.
template <Scalar T>
Proposal<T> propose_pivots(Priority priority, Symmetry symmetry, const TileView<T>& leading,
                           const TileList<T>& sample, Owner place);

// Puts the columns of rows with one owner in the new order, and turns those with pivots into multipliers. The
// slot gets the number of columns before the first with a multiplier that is too large.
template <Scalar T>
void try_pivots(Priority priority, Symmetry symmetry, const Tile<T>& factors, const SharedArray<Index>& order,
                const SharedArray<PivotColumn<T>>& d, const TileList<T>& given, const TileList<T>& proposed,
                const HostFuture<Index>::Slots& passing);

// Column j of the target becomes column columns[j] of the source.
template <Scalar T>
void reorder_columns(Priority priority, const SharedArray<Index>& columns, const Tile<T>& source,
                     const Tile<T>& target);

}  // namespace tessera::detail
