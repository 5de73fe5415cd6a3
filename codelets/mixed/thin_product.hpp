#pragma once

#include <vector>

#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail::gpu {

inline constexpr int most_thin_columns = 8;

// Y = alpha A X + beta Y in one kernel, for so few columns of X that the time goes into reading A. A and Y
// are stacks of blocks, and all are seen as they are stored.
template <Scalar Held, Scalar T>
void multiply_thin(Worker& worker, Real<T> alpha, const std::vector<Block<const Held>>& a, Input<T> x,
                   Real<T> beta, const std::vector<Block<T>>& y);

}  // namespace tessera::detail::gpu
