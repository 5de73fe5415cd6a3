// P A Pᵀ = L D Lᴴ, in the lower triangle of A. L ends up below the diagonal, and D on the host.
#pragma once

#include "codelets/ldl/complete_pivoting.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// With pivots of order 1 and 2 whose multipliers are bounded.
template <Scalar T>
LdlPivots<T> factor_ldl(Symmetry symmetry, const TileView<T>& a);

// P = I, and D is diagonal. Throws `zero_pivot`.
template <Scalar T>
LdlPivots<T> factor_ldl_without_pivoting(Symmetry symmetry, const TileView<T>& a);

// Calls visit(k, pivot) with the first column of each block of D.
template <Scalar T, class Visit>
void for_each_block(const std::vector<PivotColumn<T>>& d, const Visit& visit) {
  for (std::size_t k = 0; k < d.size(); k += d[k].starts_pair() ? 2 : 1) visit(static_cast<Index>(k), d[k]);
}

// B = (Pᵀ L D Lᴴ P)⁻¹ B
template <Scalar T>
void solve_ldl(Symmetry symmetry, const TileView<T>& l, const LdlPivots<T>& pivots, const TileView<T>& b);

}  // namespace tessera::detail
