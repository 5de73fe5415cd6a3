// Hands a tile to the caller's own kernels.
#pragma once

#include <functional>

#include "tessera/matrix.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// For a whole tile of a context on GPUs. With `write` it starts as zeros.
template <Scalar T>
void access_tile_on_gpu(const Tile<T>& tile, Mode mode, const std::function<void(GpuArray<T>)>& access);

}  // namespace tessera::detail
