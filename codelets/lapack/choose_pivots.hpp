// The tasks of tournament pivoting.
#pragma once

#include <cstdint>

#include "runtime/graph/host_future.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

enum class Winners : std::uint8_t { as_they_were, factorized };

// Finds the rows that partial pivoting would choose from the stacked tiles. The square `winners` gets them or
// their L and U, and `rows` their numbers, from 0. Runs where `winners` lives.
template <Scalar T>
void choose_pivot_rows(Priority priority, const TileList<T>& players, Winners kept, const Tile<T>& winners,
                       const HostFuture<int>::Slots& rows);

// A = A U⁻¹, for tiles with one owner. Sets the slot to 1 if an entry is then beyond the bound, or a NaN.
template <Scalar T>
void solve_for_bounded_multipliers(Priority priority, const Tile<T>& factors, const TileList<T>& a,
                                   double bound, const HostFuture<int>::Slots& has_failed);

}  // namespace tessera::detail
