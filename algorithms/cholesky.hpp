#pragma once

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// A = L Lᴴ, in the lower triangle of A.
template <Scalar T>
void factor_cholesky(const TileView<T>& a);

// B = (L Lᴴ)⁻¹ B
template <Scalar T>
void solve_cholesky(const TileView<T>& l, const TileView<T>& b);

// Both triangles of (L Lᴴ)⁻¹.
template <Scalar T>
void invert_cholesky(const TileView<T>& l, const TileView<T>& inverse);

}  // namespace tessera::detail
