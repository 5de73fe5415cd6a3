// A = Q R for a column of tiles, with Q = I − V T Vᴴ. V is unit lower trapezoidal and lies below R, as LAPACK
// has it. T is upper triangular, with zeros below and tau on its diagonal.
#pragma once

#include <vector>

#include "codelets/shared_array.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The panel is not wider than tall. Runs where its first tile lives.
template <Scalar T>
void geqrt(Priority priority, const std::vector<Tile<T>>& panel, const Tile<T>& t);

// The same for a narrow part of a matrix whose largest entry is near 1, with errors that are small beside
// that, and not beside each column. Returns V in new tiles, with its ones and zeros written out.
template <Scalar T>
TileList<T> geqrt_normalized(Priority priority, const TileList<T>& panel, const Tile<T>& t);

// The T of a panel that is already factorized.
template <Scalar T>
void larft(Priority priority, const std::vector<Tile<T>>& panel, const SharedArray<T>& tau, const Tile<T>& t);

// Overwrites a factorized panel with Q [X; 0], for a square X.
template <Scalar T>
void expand_reflectors(Priority priority, const std::vector<Tile<T>>& panel, const Tile<T>& t,
                       const Tile<T>& x);

// A tile of V with its ones and zeros written out. It starts at `first_row` of its panel.
template <Scalar T>
void unpack_reflectors(Priority priority, const Tile<T>& packed, Index first_row, const Tile<T>& v);

}  // namespace tessera::detail
