#pragma once

#include "algorithms/qr/block_reflector.hpp"

namespace tessera::detail {

// A = Hᴴ A H, as step k of a reduction, in the tiles on and below the diagonal. None of them is blank or has
// copies, and those on the diagonal hold both triangles, which lets general products serve for all.
template <Scalar T>
void reflect_both_sides(Index k, const BlockReflector<T>& h, const TileView<T>& a);

}  // namespace tessera::detail
