#include "codelets/lapack/potrf_whole.hpp"

#include <vector>

#include "codelets/lapack/potrf.hpp"
#include "codelets/movement/lower_tiles.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void potrf_whole(Priority priority, const TileView<T>& a, const Tile<T>& l, Index first_row) {
  std::vector<Tile<T>> tiles;
  const LowerTiles triangle(a, tiles);
  const Index n = a.rows;
  submit(
      {"potrf", priority, {}, potrf_work<T>(n, n * n)},
      [=](auto& worker, const auto& blocks, Block<T> l_block) {
        const Block<T> whole = part(l_block, 0, 0, n, n);
        triangle.join_into(worker, blocks, whole);
        if (const Index info = potrf(worker, whole); info > 0) throw not_positive_definite(first_row + info);
      },
      read(tiles), write(l));
}
TESSERA_INSTANTIATE(potrf_whole);

}  // namespace tessera::detail
