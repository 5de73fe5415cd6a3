#include "codelets/movement/stack.hpp"

#include "codelets/movement/packed.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void stack_tiles(Priority priority, TileList<T> pieces, const Tile<T>& target) {
  for (Tile<T>& piece : pieces) piece = packed_for(target.owner(), piece, priority);
  submit(
      {"stack", priority},
      [](auto& worker, const auto& blocks, auto whole) { stack_into(worker, blocks, whole); }, read(pieces),
      write(target));
}
TESSERA_INSTANTIATE(stack_tiles);

}  // namespace tessera::detail
