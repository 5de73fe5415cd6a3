#include <algorithm>

#include "codelets/entrywise/entries.cuh"
#include "codelets/movement/copy_blocks.hpp"

namespace tessera::detail {
namespace gpu {
namespace {

constexpr std::size_t batch_size = 16;

template <Scalar T>
struct Batch {
  Region shapes[batch_size];
  Copy<T> copies[batch_size];
};

template <Scalar T>
__global__ void copy_batch(const __grid_constant__ Batch<T> batch) {
  visit_patch(batch.shapes[blockIdx.y], Band::all(), batch.copies[blockIdx.y]);
}

}  // namespace
}  // namespace gpu

template <Scalar T>
void copy_blocks(gpu::Worker& worker, const std::vector<Block<const T>>& sources,
                 const std::vector<Block<T>>& targets) {
  for (std::size_t first = 0; first < sources.size(); first += gpu::batch_size) {
    const std::size_t count = std::min(gpu::batch_size, sources.size() - first);
    gpu::Batch<T> batch{};
    unsigned patches = 1;
    for (std::size_t k = 0; k < count; ++k) {
      batch.shapes[k] = targets[first + k];
      batch.copies[k] = {sources[first + k], targets[first + k]};
      patches = std::max(patches, gpu::patches_of(batch.shapes[k]));
    }
    launch(worker, gpu::copy_batch<T>, dim3(patches, static_cast<unsigned>(count)),
           dim3(gpu::patch, gpu::patch_lines_at_once), batch);
  }
}

template <Scalar T>
using CopyBlocks = void(gpu::Worker&, const std::vector<Block<const T>>&, const std::vector<Block<T>>&);
template CopyBlocks<float> copy_blocks;
template CopyBlocks<double> copy_blocks;
template CopyBlocks<std::complex<float>> copy_blocks;
template CopyBlocks<std::complex<double>> copy_blocks;

}  // namespace tessera::detail
