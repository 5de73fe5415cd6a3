// B = A⁻¹ B for a triangular A and at most `thin_columns` columns, in one kernel of a GPU. As tasks, or as
// kernels, its short steps would mostly wait for each other.
#pragma once

#include <vector>

#include "codelets/blas/trsm.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Only the last tiles may have a side that is no multiple of this.
inline constexpr Index thin_solve_grain = 64;

inline constexpr GpuKernel thin_solve_kernel{1, 0.05e-6};

// As one task.
template <Scalar T>
void solve_thin(const Triangular<TileView<T>>& a, const TileView<T>& b);

namespace gpu {
// `a` has the triangle's tiles by columns, and `b` one for each of their rows.
template <Scalar T>
void substitute_thin(Worker& worker, Triangle triangle, Diagonal diagonal, const std::vector<Input<T>>& a,
                     const std::vector<Block<T>>& b);
}  // namespace gpu

}  // namespace tessera::detail
