// A = Q R for a column of tiles, with Q = I − V T Vᴴ. V is unit lower trapezoidal and lies below R, as LAPACK
// has it. T is upper triangular, with zeros below and tau on its diagonal.
#pragma once

#include <cstdint>
#include <vector>

#include "codelets/shared_array.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// What the errors are small beside: each column, or 1, for part of a matrix whose largest entry is near that.
enum class PanelScale : std::uint8_t { columns, one };

// The panel is not wider than tall. Runs where its first tile lives.
template <Scalar T>
void geqrt(Priority priority, const std::vector<Tile<T>>& panel, const Tile<T>& t,
           PanelScale scale = PanelScale::columns);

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
