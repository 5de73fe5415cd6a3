// A = L Lᴴ, in the lower triangle of A.
#pragma once

#include "runtime/graph/priority.hpp"
#include "runtime/starpu/worker.hpp"
#include "tessera/error.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// `first_row` is where the tile starts in its matrix, for the error.
template <Scalar T>
void potrf(Priority priority, const Tile<T>& a, Index first_row);

Error not_positive_definite(Index minor);

// These return LAPACK's `info`.
template <Scalar T>
Work potrf_work(Index n, Index scratch_entries = 0) {
  return multiply_adds<T>(volume(n, n, n) / 6, n, scratch_entries).by({1, 0.55e-6, 0.6});
}

namespace cpu {
template <Scalar T>
Index potrf(Worker& worker, Block<T> a);
}

namespace gpu {
template <Scalar T>
Index potrf(Worker& worker, Block<T> a);
}

}  // namespace tessera::detail
