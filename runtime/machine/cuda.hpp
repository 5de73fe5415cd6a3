// CUDA calls from threads that may belong to the host program.
#pragma once

#include <cuda_runtime_api.h>
#include <starpu.h>

#include <future>

namespace tessera::detail {

// Returns call(), made with this GPU current. Selecting a device and then the earlier one again would create
// a context on that one, so a thread that is not this GPU's worker leaves the call to a new thread.
template <class Call>
auto with_gpu(int id, const Call& call) {
  const auto select_and_call = [&] {
    cudaSetDevice(id);
    return call();
  };
  const int worker = starpu_worker_get_id();
  if (worker >= 0 && starpu_worker_get_type(worker) == STARPU_CUDA_WORKER &&
      starpu_worker_get_devid(worker) == id) {
    return select_and_call();
  }
  return std::async(std::launch::async, select_and_call).get();
}

}  // namespace tessera::detail
