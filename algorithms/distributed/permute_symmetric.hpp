#pragma once

#include "algorithms/distributed/permute.hpp"

namespace tessera::detail {

// A = P A Pᵀ, for a Hermitian or symmetric matrix in its lower triangle. It needs memory for the rows that
// move, and overwrites the upper triangles of the diagonal tiles.
template <Scalar T>
void permute_symmetric(Priority priority, Symmetry symmetry, const Permutation& permutation,
                       const TileView<T>& a);

}  // namespace tessera::detail
