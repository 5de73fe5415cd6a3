#pragma once

#include <functional>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Overwrites a column with op(A)⁻¹ times it, where op is `none` or `adjoint`.
template <Scalar T>
using ApplyInverse = std::function<void(Op op, const TileView<T>& column)>;

// Estimates 1 / (‖A‖₁ ‖A⁻¹‖₁) by Hager's method with Higham's safeguards, in at most ten solves.
// `factors` lends its size and tiling. The result is 0 if a solve overflows.
template <Scalar T>
double estimate_rcond(const TileView<T>& factors, double norm, const ApplyInverse<T>& apply_inverse);

}  // namespace tessera::detail
