#include "runtime/worker.hpp"

#include <fmt/core.h>
#include <starpu.h>

#include <cstdint>
#include <limits>
#include <new>
#include <thread>

#include "tessera/error.hpp"

namespace tessera::detail::cpu {
namespace {
constexpr std::align_val_t cache_line{64};
}

void Worker::Free::operator()(void* memory) const { ::operator delete(memory, cache_line); }

void* Worker::allocate(std::size_t bytes) {
  return allocations_.emplace_back(::operator new(bytes, cache_line)).get();
}

}  // namespace tessera::detail::cpu

#if TESSERA_CUDA
namespace tessera::detail::gpu {
namespace {

// What a worker thread keeps between tasks. Its own memory pool ties its stream to no other.
struct ThreadResources {
  cudaStream_t urgent_stream = nullptr;
  cudaEvent_t urgent_done = nullptr;
  cudaMemPool_t pool = nullptr;

  ThreadResources() {
    int lowest = 0;
    int highest = 0;
    check_cuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for stream priorities");
    check_cuda(cudaStreamCreateWithPriority(&urgent_stream, cudaStreamNonBlocking, highest),
               "creating a stream");
    check_cuda(cudaEventCreateWithFlags(&urgent_done, cudaEventDisableTiming), "creating an event");
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, starpu_worker_get_devid(starpu_worker_get_id())};
    check_cuda(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
    std::uint64_t keep_all = std::numeric_limits<std::uint64_t>::max();
    cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
  }
  ThreadResources(const ThreadResources&) = delete;
  ThreadResources& operator=(const ThreadResources&) = delete;
  ~ThreadResources() {
    cudaMemPoolDestroy(pool);
    cudaEventDestroy(urgent_done);
    cudaStreamDestroy(urgent_stream);
  }
};

ThreadResources& resources() {
  thread_local ThreadResources instance;
  return instance;
}

}  // namespace

void check_cuda(int status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const ErrorKind kind = status == cudaErrorMemoryAllocation ? ErrorKind::out_of_memory : ErrorKind::device;
  throw Error(kind, fmt::format("the GPU failed in {}: {}", what,
                                cudaGetErrorString(static_cast<cudaError_t>(status))));
}

Worker::Worker(bool urgent) : stream_(urgent ? resources().urgent_stream : starpu_cuda_get_local_stream()) {}

// StarPU learns from its own stream that a task has ended.
Worker::~Worker() {
  for (void* memory : allocations_) cudaFreeAsync(memory, stream_);
  if (stream_ == starpu_cuda_get_local_stream()) return;
  cudaEventRecord(resources().urgent_done, stream_);
  cudaStreamWaitEvent(starpu_cuda_get_local_stream(), resources().urgent_done, 0);
}

void* Worker::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  check_cuda(cudaMallocFromPoolAsync(&memory, bytes, resources().pool, stream_), "allocating scratch memory");
  return allocations_.emplace_back(memory);
}

void Worker::copy_bytes(const void* source, void* destination, std::size_t bytes) {
  if (bytes > 0)
    check_cuda(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream_), "a copy");
}

void Worker::set_to_zero(void* memory, std::size_t bytes) {
  check_cuda(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
}

// Unlike cudaStreamSynchronize, this lets other threads have the core.
void Worker::synchronize() {
  cudaError_t status = cudaStreamQuery(stream_);
  for (; status == cudaErrorNotReady; status = cudaStreamQuery(stream_)) std::this_thread::yield();
  check_cuda(status, "a kernel");
}

}  // namespace tessera::detail::gpu
#endif
