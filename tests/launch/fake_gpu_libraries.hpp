// Lets one GPU on one machine misbehave as the libraries of real clusters do. All is off by default.
#pragma once

#include <atomic>
#include <optional>

namespace tessera::test {

struct Fakes {
  std::optional<int> host;  // the number in its name

  bool nccl_cannot_connect = false;
  bool nccl_never_connects = false;
  std::atomic<bool> nccl_waits_to_destroy = false;
  std::atomic<int> nccl_sends = 0;

  // Like UCX before 1.19, it copies from GPUs in the context of the calling thread.
  bool mpi_is_cuda_aware = false;
  bool mpi_refuses_gpu_memory = false;
  std::atomic<int> mpi_calls_without_context = 0;

  bool driver_is_old = false;
  std::optional<int> capability;
  int gpus_too_old_before_the_real_one = 0;
  std::atomic<int> device_of_last_pool = -1;
};

extern Fakes fakes;

}  // namespace tessera::test
