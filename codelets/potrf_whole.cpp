#include "codelets/potrf_whole.hpp"

#include <vector>

#include "codelets/lower_tiles.hpp"
#include "codelets/potrf.hpp"
#include "runtime/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void potrf_whole(Priority priority, const TileView<T>& a, const Tile<T>& l, Index first_row) {
  std::vector<Tile<T>> tiles;
  const LowerTiles triangle(a, tiles);
  const Index n = a.rows;
  submit(
      {"potrf", priority, {}, multiply_adds<T>(volume(n, n, n) / 6, n, n * n)},
      [=](auto& worker, const auto& blocks, Block<T> l_block) {
        const Block<T> whole = part(l_block, 0, 0, n, n);
        triangle.join_into(worker, blocks, whole);
        if (const Index info = potrf(worker, whole); info > 0) throw not_positive_definite(first_row + info);
      },
      read(tiles), write(l));
}
TESSERA_INSTANTIATE(potrf_whole);

}  // namespace tessera::detail
