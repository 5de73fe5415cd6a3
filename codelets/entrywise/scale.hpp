#pragma once

#include "codelets/shared_array.hpp"
#include "tiles/band.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// Multiplies A(i, j) by 2 to the power of row_exponents[i] + col_exponents[j], which rounds nothing.
template <Scalar T>
void scale_tile(const SharedArray<int>& row_exponents, const Tile<T>& a,
                const SharedArray<int>& col_exponents, Band band);

// A = |A|, entry by entry.
template <Scalar T>
void take_magnitudes(const Tile<T>& a);

}  // namespace tessera::detail
