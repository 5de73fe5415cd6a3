#pragma once

#include <vector>

#include "algorithms/permute.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// P A = L U, in place. Returns LAPACK's pivots.
template <Scalar T>
std::vector<Index> factor_lu(const TileView<T>& a);

// B = op(Pᵀ L U)⁻¹ B
template <Scalar T>
void solve_lu(const TileView<T>& lu, const Permutation& permutation, Op op, const TileView<T>& b);

template <Scalar T>
void invert_lu(const TileView<T>& lu, const Permutation& permutation, const TileView<T>& inverse);

}  // namespace tessera::detail
