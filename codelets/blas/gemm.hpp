// C = alpha A B + beta C
#pragma once

#include <type_traits>

#include "runtime/graph/task_info.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// A factor that may be written as a plain number, whatever T is.
template <class T>
using Factor = std::type_identity_t<T>;

template <Scalar T>
void gemm(Priority priority, Factor<T> alpha, const Tile<T>& a, const Tile<T>& b, Factor<T> beta,
          const Tile<T>& c);

namespace cpu {
template <Scalar T>
void gemm(Worker& worker, Factor<T> alpha, Input<T> a, Input<T> b, Factor<T> beta, Block<T> c);
}

namespace gpu {
template <Scalar T>
void gemm(Worker& worker, Factor<T> alpha, Input<T> a, Input<T> b, Factor<T> beta, Block<T> c);
}

// For C, where A has this many columns.
template <Scalar T>
Work product_work(const Tile<T>& c, Index inner) {
  return multiply_adds<T>(volume(c.rows, c.cols, inner));
}

// Beside so few columns, the time goes into reading the matrix, and a GPU has kernels of ours.
inline constexpr int thin_columns = 4;

// A tile with so many times the bytes of its partner stays where it is.
inline constexpr Index staying_ratio = 8;

// Where a task should run that reads `large` and changes `small`: moving a few vectors beats moving a tile.
template <class T>
Owner cheaper_place(const Tile<T>& large, const Tile<T>& small) {
  const int rank = small.owner().rank;
  const bool has_travelled = rank != large.owner().rank && large.data->is_held_by(rank);
  return large.data->bytes > staying_ratio * small.data->bytes && !has_travelled ? large.owner()
                                                                                 : small.owner();
}

}  // namespace tessera::detail
