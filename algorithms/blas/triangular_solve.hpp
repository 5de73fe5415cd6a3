#pragma once

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// B = A⁻¹ B. To solve from the right, transpose both. Blank tiles of B cost nothing, so solving with the
// identity is an inversion at its usual price.
template <Scalar T>
void solve_triangular(const Triangular<TileView<T>>& a, const TileView<T>& b);

}  // namespace tessera::detail
