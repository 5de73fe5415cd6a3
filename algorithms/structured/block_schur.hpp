// The Schur algorithm for a block Toeplitz matrix, by matrix products: 4 m n² flops, or half that if it is
// definite.
#pragma once

#include "algorithms/structured/displacement.hpp"
#include "codelets/structured/schur_steps.hpp"

namespace tessera::detail {

// It pivots within each block. Throws `zero_pivot` at a singular leading block. Waits.
template <Scalar T>
Elimination<T> eliminate_by_blocks(const Displacement<T>& t, Wanted wanted);

// For T = L Lᴴ, replaces the column-major vectors by L or L⁻¹ times them. Waits.
template <Scalar T>
void apply_lower_by_blocks(const Displacement<T>& t, LowerOp op, std::vector<T>& vectors);

}  // namespace tessera::detail
