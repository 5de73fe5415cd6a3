// What the body of a task runs on. A function that takes a cpu::Worker or a gpu::Worker first is found by
// argument-dependent lookup, so a body that calls only such functions serves both devices.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <shared_mutex>
#include <span>
#include <vector>

#include "runtime/machine/host_blas.hpp"
#include "tessera/types.hpp"

struct CUstream_st;

namespace tessera::detail {

namespace cpu {

class Worker {
 public:
  // Uninitialized memory that lasts until the task ends.
  template <class T>
  T* scratch(Index count) {
    return static_cast<T*>(allocate(static_cast<std::size_t>(count) * sizeof(T)));
  }

  // Host values where the body's kernels can read them.
  template <class T>
  const T* upload(std::span<const T> values) {
    return values.data();
  }

  template <class T>
  void download(const T* source, std::span<T> values) {
    if (source != values.data()) std::copy_n(source, values.size(), values.begin());
  }

 private:
  struct Free {
    Index bytes;
    void operator()(void* memory) const;
  };
  void* allocate(std::size_t bytes);

  std::vector<std::unique_ptr<void, Free>> allocations_;
  std::unique_lock<std::recursive_mutex> turn_in_blas_ = take_turn_in_blas();
};

}  // namespace cpu

namespace gpu {

// Throws `device` or `out_of_memory` for a cudaError_t other than success.
void check_cuda(int status, const char* what);

// On the current device. Its kernels overtake those of ordinary streams.
[[nodiscard]] CUstream_st* make_urgent_stream();

// The same members as cpu::Worker. Kernels go on `stream()`; only `download` waits for them.
class Worker {
 public:
  Worker(bool urgent, bool timed);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] CUstream_st* stream() const { return stream_; }

  template <class T>
  T* scratch(Index count) {
    return static_cast<T*>(allocate(static_cast<std::size_t>(count) * sizeof(T)));
  }

  template <class T>
  const T* upload(std::span<const T> values) {
    T* copy = scratch<T>(std::ssize(values));
    copy_bytes(values.data(), copy, values.size_bytes());
    return copy;
  }

  template <class T>
  void download(const T* source, std::span<T> values) {
    // A copy to pageable memory holds the driver while it waits, which would stall the other workers.
    synchronize();
    copy_bytes(source, values.data(), values.size_bytes());
    synchronize();
  }

  // What the GPU's clock gave for this thread's last task, which was timed and has ended.
  [[nodiscard]] static double seconds_of_last_task();

  // Calls `change_modules` while no other task is launching kernels. Under compute-sanitizer, the driver
  // deadlocks if one thread loads or unloads a module while another launches.
  void alone(const std::function<void()>& change_modules);

  void synchronize();
  void set_to_zero(void* memory, std::size_t bytes);

 private:
  void* allocate(std::size_t bytes);
  void copy_bytes(const void* source, void* destination, std::size_t bytes);

  std::shared_lock<std::shared_mutex> launching_;
  CUstream_st* stream_;
  bool timed_;
  std::vector<std::span<std::byte>> allocations_;
};

}  // namespace gpu

}  // namespace tessera::detail
