#include "codelets/launch.cuh"
#include "codelets/spectral/diamonds.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

template <Scalar T>
__global__ void write_diamond_columns(DiamondColumns<T> columns) {
  const unsigned last_of_warp = min(threadIdx.x | 31U, blockDim.x - 1);
  columns(blockIdx.x, static_cast<int>(threadIdx.x), static_cast<int>(last_of_warp));
}

}  // namespace

template <Scalar T>
void write_diamonds(Worker& worker, const DiamondColumns<T>& columns) {
  const Sweeps& group = columns.group;
  launch(worker, write_diamond_columns<T>, static_cast<unsigned>(group.steps(group.first)),
         static_cast<unsigned>(group.count), columns);
}
TESSERA_INSTANTIATE(write_diamonds);

}  // namespace tessera::detail::gpu
