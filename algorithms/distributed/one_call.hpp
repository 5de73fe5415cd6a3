// On one GPU, a small problem is a chain of short steps, which one vendor call on a copy takes faster.
#pragma once

#include "runtime/graph/task_info.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Whether a square of this order may be joined into one tile. Small tiles are taken as a wish to keep them.
template <Scalar T>
bool fits_single_call(const TileView<T>& a, Index order) {
  const Machine& machine = a.graph().machine();
  const auto room = static_cast<double>(machine.gpu_memory);
  const bool has_room =
      volume(a.rows, a.cols, sizeof(T)) < room && 8 * volume(order, order, sizeof(T)) < room;
  return machine.on_gpu && machine.devices == 1 && has_room && a.tile() >= 1024;
}

}  // namespace tessera::detail
