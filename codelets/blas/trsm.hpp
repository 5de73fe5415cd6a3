// B = A⁻¹ B or B = B A⁻¹, for a triangular A.
#pragma once

#include "runtime/graph/task_info.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

inline constexpr GpuKernel trsm_kernel{0.6, 0.15e-6};

template <Scalar T>
void trsm(Priority priority, Side side, const Triangular<Tile<T>>& a, const Tile<T>& b);

template <class T>
using TriangularInput = Triangular<Input<T>>;

namespace cpu {
template <Scalar T>
void trsm(Worker& worker, Side side, const TriangularInput<T>& a, Block<T> b);
}

namespace gpu {
template <Scalar T>
void trsm(Worker& worker, Side side, const TriangularInput<T>& a, Block<T> b);

// From the left, for a small A.
template <Scalar T>
void substitute(Worker& worker, const TriangularInput<T>& a, Block<T> b);
template <Scalar T>
void substitute_many(Worker& worker, const TriangularInput<T>& a, Block<T> b);
}  // namespace gpu

}  // namespace tessera::detail
