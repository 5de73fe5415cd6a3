// Moves rows within tiles of one column and one owner, without a pack buffer in between.
#pragma once

#include <span>
#include <vector>

#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/shared_array.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// What a GPU's thread block holds of a column at once: the two rows of each swap of a panel.
inline constexpr Index most_shuffled_rows = 4096;

// Row to[i] of the tiles becomes what row from[i] was. They are seen as they are stored.
template <Scalar T>
void shuffle_rows(Priority priority, const SharedArray<RowAddress>& from, const SharedArray<RowAddress>& to,
                  const std::vector<Tile<T>>& tiles);

// In the memory of the device that runs it.
template <Scalar T>
struct RowShuffle {
  struct Rows {
    Number<T>* first;
    Index ld;

    [[nodiscard]] TESSERA_KERNEL Number<T>& operator[](Index j) const { return first[j * ld]; }
  };

  [[nodiscard]] TESSERA_KERNEL Rows row(RowAddress address) const {
    return {blocks[address.block].first + address.row, blocks[address.block].ld};
  }

  const Rows* blocks;
  const RowAddress* from;
  const RowAddress* to;
  Index rows;
  Index cols;
};

namespace gpu {
template <Scalar T>
void shuffle(Worker& worker, const RowShuffle<T>& rows);
}

}  // namespace tessera::detail
