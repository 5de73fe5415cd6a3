#pragma once

#include <functional>
#include <vector>

#include "algorithms/distributed/permute.hpp"
#include "codelets/blas/gemm.hpp"
#include "codelets/lapack/getrf.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// How an LU submits the bulk of its work.
template <Scalar T>
struct LuTasks {
  std::function<HostFuture<Index>(Priority, const std::vector<Tile<T>>&)> factor_panel =
      [](Priority priority, const std::vector<Tile<T>>& panel) { return getrf(priority, panel); };
  // C = C − L U
  std::function<void(Priority, const Tile<T>&, const Tile<T>&, const Tile<T>&)> subtract_product =
      [](Priority priority, const Tile<T>& l, const Tile<T>& u, const Tile<T>& c) {
        gemm(priority, -1, l, u, 1, c);
      };
};

// P A = L U, in place. Returns LAPACK's pivots.
template <Scalar T>
std::vector<Index> factor_lu(const TileView<T>& a, const LuTasks<T>& tasks = {});

// B = op(Pᵀ L U)⁻¹ B
template <Scalar T>
void solve_lu(const TileView<T>& lu, const Permutation& permutation, Op op, const TileView<T>& b);

template <Scalar T>
void invert_lu(const TileView<T>& lu, const Permutation& permutation, const TileView<T>& inverse);

}  // namespace tessera::detail
