#pragma once

#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail::gpu {

// C = alpha A B + beta C, for a C that is seen as it is stored. Returns false if the product is not a large
// one.
//
// cuBLAS picks the kernel that is fastest for one tile on an idle GPU. Over many streams the GPU is full and
// at its power limit, and then the kernel that reads its operands least often wins.
[[nodiscard]] bool try_large_product(Worker& worker, double alpha, Input<double> a, Input<double> b,
                                     double beta, Block<double> c);

}  // namespace tessera::detail::gpu
