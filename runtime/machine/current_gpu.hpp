// The CUDA context of a thread that may belong to the host program.
#pragma once

#include <optional>

namespace tessera::detail {

// The GPU that this thread has selected or used, if any. Asking creates no context.
[[nodiscard]] std::optional<int> gpu_of_this_thread();

// Makes a GPU current while it lives. Unlike a second cudaSetDevice, its end leaves a thread that had no
// context without one.
class CurrentGpu {
 public:
  explicit CurrentGpu(int id);
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu();
};

}  // namespace tessera::detail
