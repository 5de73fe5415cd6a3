// C = alpha A Aᴴ + beta C, in the lower triangle of C.
#pragma once

#include "runtime/graph/priority.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

template <Scalar T>
void herk(Priority priority, Real<T> alpha, const Tile<T>& a, Real<T> beta, const Tile<T>& c);

namespace cpu {
template <Scalar T>
void herk(Worker& worker, Real<T> alpha, Input<T> a, Real<T> beta, Block<T> c);
}

namespace gpu {
template <Scalar T>
void herk(Worker& worker, Real<T> alpha, Input<T> a, Real<T> beta, Block<T> c);
}

}  // namespace tessera::detail
