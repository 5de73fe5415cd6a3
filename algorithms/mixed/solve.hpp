#pragma once

#include "algorithms/mixed/refine.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// B = A⁻¹ B by refinement around an LU in single precision. Unless that converges, B stays as it is.
template <Scalar T>
Refinement solve_by_refinement(const TileView<T>& a, const TileView<T>& b);

}  // namespace tessera::detail
