// P A Pᵀ = L D Lᴴ for a small array on the host, by Bunch and Parlett's complete pivoting.
#pragma once

#include <vector>

#include "codelets/ldl/pivot.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

// What a pivoted factorization keeps on the host.
template <Scalar T>
struct LdlPivots {
  std::vector<Index> order;  // row i of P A is row order[i] of A
  std::vector<PivotColumn<T>> d;
};

// Reads the lower triangle of a plain block, and leaves L − I in all of it. No multiplier exceeds 2.79.
template <Scalar T>
LdlPivots<T> factor_with_complete_pivoting(Symmetry symmetry, Block<T> a);

}  // namespace tessera::detail
