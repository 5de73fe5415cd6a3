#include "codelets/movement/gpu_access.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tessera::detail {

template <Scalar T>
void access_tile_on_gpu(const Tile<T>& tile, Mode mode, const std::function<void(GpuArray<T>)>& access) {
  submit(
      {"fill"},
      [=, bytes = static_cast<std::size_t>(tile.bytes())](auto& worker, Block<T> block) {
        if constexpr (std::same_as<decltype(worker), gpu::Worker&>) {
          if (mode == Mode::write) worker.set_to_zero(block.data(), bytes);
          access({block.data(), block.rows, block.cols, block.ld, worker.stream()});
#if TESSERA_CUDA
          gpu::check_cuda(cudaGetLastError(), "the callback");
#endif
        }
      },
      with_mode(mode, tile));
}
TESSERA_INSTANTIATE(access_tile_on_gpu);

}  // namespace tessera::detail
