#include "runtime/starpu/worker.hpp"

#include <fmt/core.h>
#include <starpu.h>

#include <new>
#include <thread>

#include "runtime/memory/gpu_memory.hpp"
#include "runtime/memory/host_memory.hpp"
#include "tessera/error.hpp"

namespace tessera::detail::cpu {

void Worker::Free::operator()(void* memory) const { free_on_host(memory, bytes); }

void* Worker::allocate(std::size_t bytes) {
  const auto size = static_cast<Index>(bytes);
  std::unique_ptr<void, Free> memory(allocate_on_host(size), {size});
  if (!memory) throw std::bad_alloc();
  return allocations_.emplace_back(std::move(memory)).get();
}

}  // namespace tessera::detail::cpu

#if TESSERA_CUDA
namespace tessera::detail::gpu {
namespace {

// What a worker thread keeps between tasks. A thread serves one device for all its life.
struct ThreadResources {
  int device = starpu_worker_get_devid(starpu_worker_get_id());
  cudaStream_t urgent_stream = make_urgent_stream();
  cudaEvent_t urgent_done = nullptr;
  cudaEvent_t task_start = nullptr;
  cudaEvent_t task_end = nullptr;

  ThreadResources() {
    check_cuda(cudaEventCreateWithFlags(&urgent_done, cudaEventDisableTiming), "creating an event");
    for (cudaEvent_t* event : {&task_start, &task_end})
      check_cuda(cudaEventCreate(event), "creating an event");
  }
  ThreadResources(const ThreadResources&) = delete;
  ThreadResources& operator=(const ThreadResources&) = delete;
  ~ThreadResources() {
    for (cudaEvent_t event : {urgent_done, task_start, task_end}) cudaEventDestroy(event);
    cudaStreamDestroy(urgent_stream);
  }
};

std::shared_mutex launch_mutex;

ThreadResources& resources() {
  thread_local ThreadResources instance;
  return instance;
}

// Handles, streams and scratch all go by the current device. Checking costs so little that every build does.
void require_own_device() {
  const int own = starpu_worker_get_devid(starpu_worker_get_id());
  int current = -1;
  cudaGetDevice(&current);
  if (current != own)
    throw Error(ErrorKind::device, fmt::format("a worker of GPU {} found GPU {} current", own, current));
}

}  // namespace

cudaStream_t make_urgent_stream() {
  int lowest = 0;
  int highest = 0;
  check_cuda(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for stream priorities");
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, highest), "creating a stream");
  return stream;
}

void check_cuda(int status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  const ErrorKind kind = status == cudaErrorMemoryAllocation ? ErrorKind::out_of_memory : ErrorKind::device;
  throw Error(kind, fmt::format("the GPU failed in {}: {}", what,
                                cudaGetErrorString(static_cast<cudaError_t>(status))));
}

Worker::Worker(bool urgent, bool timed)
    : launching_(launch_mutex), stream_(starpu_cuda_get_local_stream()), timed_(timed) {
  require_own_device();
  gpu_memory::require_no_shortage();
  if (urgent) stream_ = resources().urgent_stream;
  if (timed_) cudaEventRecord(resources().task_start, stream_);
}

// StarPU learns from its own stream that a task has ended.
Worker::~Worker() {
  for (const std::span<std::byte> memory : allocations_)
    gpu_memory::free_scratch(memory.data(), std::ssize(memory), stream_);
  if (timed_) cudaEventRecord(resources().task_end, stream_);
  if (stream_ == starpu_cuda_get_local_stream()) return;
  cudaEventRecord(resources().urgent_done, stream_);
  cudaStreamWaitEvent(starpu_cuda_get_local_stream(), resources().urgent_done, 0);
}

double Worker::seconds_of_last_task() {
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, resources().task_start, resources().task_end);
  return double{milliseconds} / 1000;
}

void* Worker::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = gpu_memory::allocate_scratch(resources().device, static_cast<Index>(bytes), stream_);
  allocations_.emplace_back(static_cast<std::byte*>(memory), bytes);
  return memory;
}

void Worker::copy_bytes(const void* source, void* destination, std::size_t bytes) {
  if (bytes > 0)
    check_cuda(cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, stream_), "a copy");
}

void Worker::alone(const std::function<void()>& change_modules) {
  launching_.unlock();
  {
    const std::scoped_lock lock(launch_mutex);
    change_modules();
  }
  launching_.lock();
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
