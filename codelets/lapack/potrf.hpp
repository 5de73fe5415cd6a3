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
namespace cpu {
template <Scalar T>
Index potrf(Worker& worker, Block<T> a);
}

namespace gpu {
template <Scalar T>
Index potrf(Worker& worker, Block<T> a);
}

}  // namespace tessera::detail
