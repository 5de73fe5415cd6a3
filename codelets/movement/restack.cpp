#include "codelets/movement/restack.hpp"

#include <algorithm>

#include "codelets/movement/packed.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void restack(Priority priority, TileList<T> pieces, const TileList<T>& targets) {
  for (Tile<T>& piece : pieces) piece = packed_for(targets.front().owner(), piece, priority);
  const auto body = [](auto& worker, const auto& sources, const auto& blocks) {
    auto source = sources.begin();
    Index taken = 0;
    for (const Block<T>& block : blocks) {
      for (Index row = 0, count = 0; row < block.rows; row += count, taken += count) {
        if (taken == source->rows) {
          ++source;
          taken = 0;
        }
        count = std::min(block.rows - row, source->rows - taken);
        copy_block(worker, part(*source, taken, 0, count, block.cols),
                   part(block, row, 0, count, block.cols));
      }
    }
  };
  submit({"restack", priority}, body, read(pieces), write(targets));
}
TESSERA_INSTANTIATE(restack);

}  // namespace tessera::detail
