// P A = L U for a panel that spans ranks, of which only candidates for the pivot rows travel.
// See Grigori, Demmel and Xiang, SIAM J. Matrix Anal. Appl. 32 (2011).
#pragma once

#include <optional>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// A tournament's multipliers seldom exceed 3.
inline constexpr double largest_tournament_multiplier = 8;

// For a panel that is taller than wide. Returns LAPACK's pivots, counted from 1 at its first row. If a
// multiplier is too large, as in a singular panel, it returns none and leaves the panel as it was.
template <Scalar T>
std::optional<std::vector<Index>> try_tournament(Priority priority, const TileView<T>& panel);

// What a dry run assumes. As in a random matrix, any row from the diagonal down is as likely as another.
inline Index typical_pivot(Index column, Index rows) {
  return 1 + column + (rows + column) * 2654435761 % (rows - column);
}

}  // namespace tessera::detail
