#pragma once

#include <functional>

#include "algorithms/distributed/slabs.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// A = L Lᴴ, in the lower triangle of A. `before` is told of each slab while it is still unchanged.
template <Scalar T>
void factor_cholesky(const TileView<T>& a, const std::function<void(ColumnRange)>& before = {});

// B = (L Lᴴ)⁻¹ B
template <Scalar T>
void solve_cholesky(const TileView<T>& l, const TileView<T>& b);

// Both triangles of (L Lᴴ)⁻¹.
template <Scalar T>
void invert_cholesky(const TileView<T>& l, const TileView<T>& inverse);

}  // namespace tessera::detail
