#include "runtime/memory/caller_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/starpu/worker.hpp"
#include "tessera/error.hpp"

#if TESSERA_CUDA
#include "runtime/machine/cuda.hpp"
#endif

namespace tessera::detail {

#if TESSERA_CUDA
int gpu_that_holds(const Machine& machine, const void* array, Memory memory) {
  if (!machine.on_gpu) return 0;
  const std::vector<Gpu>& gpus = machine.workers->placement().gpus;
  cudaPointerAttributes attributes{};
  gpu::check_cuda(with_gpu(gpus.front().id, [&] { return cudaPointerGetAttributes(&attributes, array); }),
                  "looking up a pointer");
  if (attributes.type == cudaMemoryTypeManaged) return 0;
  if (attributes.type != cudaMemoryTypeDevice) {
    if (memory == Memory::host) return 0;
    throw Error(ErrorKind::invalid_argument, "the array is in host memory, but its layout says device");
  }
  if (memory == Memory::host)
    throw Error(ErrorKind::invalid_argument, "the array is in device memory, but its layout says host");
  const auto holder = std::ranges::find(gpus, attributes.device, &Gpu::id);
  if (holder != gpus.end()) return static_cast<int>(holder - gpus.begin());
  throw Error(ErrorKind::invalid_argument,
              fmt::format("the array is on GPU {}, but the rank computes on GPU {}", attributes.device,
                          gpus.front().id));
}

void wait_for_stream(const Machine& machine, int gpu, CUstream_st* stream) {
  gpu::check_cuda(cudaStreamSynchronize(stream), "the caller's stream");
  if (stream != nullptr) return;
  const int id = machine.workers->placement().gpus[static_cast<std::size_t>(gpu)].id;
  gpu::check_cuda(with_gpu(id, [] { return cudaDeviceSynchronize(); }), "the caller's streams");
}
#else
int gpu_that_holds(const Machine& /*machine*/, const void* /*array*/, Memory /*memory*/) { return 0; }

void wait_for_stream(const Machine& /*machine*/, int /*gpu*/, CUstream_st* /*stream*/) {}
#endif

}  // namespace tessera::detail
