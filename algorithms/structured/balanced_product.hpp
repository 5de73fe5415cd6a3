#pragma once

#include "algorithms/structured/grading.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// A X, whatever the scales of A's channels and of X's. X is finite, and is overwritten.
template <Scalar T>
TileView<T> balanced_product(const Balancings<T>& a, const TileView<T>& x);

}  // namespace tessera::detail
