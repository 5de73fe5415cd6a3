#pragma once

#include <cuda_runtime.h>

#include "runtime/starpu/worker.hpp"

namespace tessera::detail::gpu {

inline unsigned blocks_for(Index items, Index per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

template <class... Parameters, class... Arguments>
void launch(Worker& worker, void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
            const Arguments&... arguments) {
  kernel<<<blocks, threads, 0, worker.stream()>>>(arguments...);
  check_cuda(cudaGetLastError(), "starting a kernel");
}

}  // namespace tessera::detail::gpu
