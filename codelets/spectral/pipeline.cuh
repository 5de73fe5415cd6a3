// Items of work that follow one another a few steps apart. Thread blocks draw them from a counter, so each
// waits only for one that is already running. That cannot deadlock, however few of them the GPU has room for.
#pragma once

#include "runtime/starpu/worker.hpp"

namespace tessera::detail::gpu {

// Every thread of a block makes each call.
class Pipeline {
 public:
  Pipeline(Worker& worker, Index items) : drawn_(worker.scratch<int>(1 + items)), steps_done_(drawn_ + 1) {
    worker.set_to_zero(drawn_, static_cast<std::size_t>(1 + items) * sizeof(int));
  }

  // A barrier must follow before the next call.
  [[nodiscard]] __device__ int draw() const {
    __shared__ int item;
    if (threadIdx.x == 0) item = atomicAdd(drawn_, 1);
    __syncthreads();
    return item;
  }

  // A barrier must follow. Another warp does this than the one that publishes, so that their fences overlap.
  __device__ void await(int item, Index steps) const {
    if (threadIdx.x != warpSize) return;
    while (steps_done_[item] < steps) {
    }
    __threadfence();
  }

  // Follows a barrier.
  __device__ void publish(int item, Index steps) const {
    if (threadIdx.x != 0) return;
    __threadfence();
    steps_done_[item] = static_cast<int>(steps);
  }

 private:
  int* drawn_;
  volatile int* steps_done_;
};

}  // namespace tessera::detail::gpu
