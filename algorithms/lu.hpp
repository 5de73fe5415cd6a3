#pragma once

#include <functional>
#include <vector>

#include "algorithms/permute.hpp"
#include "codelets/gemm.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Submits C = C − L U, for tiles of the factors.
template <Scalar T>
using LuUpdate = std::function<void(Priority priority, const Tile<T>& l, const Tile<T>& u, const Tile<T>& c)>;

template <Scalar T>
void update_by_gemm(Priority priority, const Tile<T>& l, const Tile<T>& u, const Tile<T>& c) {
  gemm(priority, -1, l, u, 1, c);
}

// P A = L U, in place. Returns LAPACK's pivots. after_panel(k) may submit work on the finished a(k, k).
template <Scalar T>
std::vector<Index> factor_lu(const TileView<T>& a, const LuUpdate<T>& subtract_product = update_by_gemm<T>,
                             const std::function<void(Index k)>& after_panel = {});

// B = op(Pᵀ L U)⁻¹ B
template <Scalar T>
void solve_lu(const TileView<T>& lu, const Permutation& permutation, Op op, const TileView<T>& b);

template <Scalar T>
void invert_lu(const TileView<T>& lu, const Permutation& permutation, const TileView<T>& inverse);

}  // namespace tessera::detail
