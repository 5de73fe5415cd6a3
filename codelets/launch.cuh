#pragma once

#include <cuda_runtime.h>

#include "runtime/starpu/worker.hpp"

namespace tessera::detail::gpu {

inline unsigned blocks_for(Index items, Index per_block) {
  return static_cast<unsigned>((items + per_block - 1) / per_block);
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&value, attribute, device);
  return value;
}

inline int multiprocessors() { return device_attribute(cudaDevAttrMultiProcessorCount); }

// Lets the kernel have so much dynamic shared memory, and returns how many of its thread blocks the GPU
// holds.
template <class... Parameters>
Index resident_blocks(void (*kernel)(Parameters...), int threads, std::size_t shared_bytes) {
  int on_each = 0;
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                  static_cast<int>(shared_bytes)),
             "asking for shared memory");
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each, kernel, threads, shared_bytes),
             "sizing a kernel");
  return Index{on_each} * multiprocessors();
}

struct Launch {
  dim3 blocks;
  dim3 threads;
  std::size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(Worker& worker, void (*kernel)(Parameters...), const Launch& shape,
            const Arguments&... arguments) {
  kernel<<<shape.blocks, shape.threads, shape.shared_bytes, worker.stream()>>>(arguments...);
  check_cuda(cudaGetLastError(), "starting a kernel");
}

template <class... Parameters, class... Arguments>
void launch(Worker& worker, void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
            const Arguments&... arguments) {
  launch(worker, kernel, Launch{blocks, threads}, arguments...);
}

// For thread blocks that wait for each other, and so must all run at once.
template <class... Parameters, class... Arguments>
void launch_together(Worker& worker, void (*kernel)(Parameters...), const Launch& shape,
                     const Arguments&... arguments) {
  cudaLaunchAttribute together{};
  together.id = cudaLaunchAttributeCooperative;
  together.val.cooperative = 1;
  const cudaLaunchConfig_t configuration{shape.blocks,    shape.threads, shape.shared_bytes,
                                         worker.stream(), &together,     1};
  check_cuda(cudaLaunchKernelEx(&configuration, kernel, arguments...), "starting a kernel");
}

}  // namespace tessera::detail::gpu
