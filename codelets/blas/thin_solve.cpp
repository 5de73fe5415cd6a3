#include "codelets/blas/thin_solve.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void solve_thin(const Triangular<TileView<T>>& a, const TileView<T>& b) {
  TileList<T> tiles;
  a.matrix.for_each_tile([&](const Tile<T>& tile, Position /*corner*/) { tiles.push_back(tile); },
                         Band::of(a.triangle));
  submit(
      {"trsm",
       critical(0),
       {},
       multiply_adds<T>(volume(b.rows, b.rows, b.cols) / 2, b.rows).by(thin_solve_kernel)},
      [shape = a.template of<Region>(a.matrix)](auto& worker, const auto& a_blocks, const auto& b_blocks) {
        if constexpr (std::same_as<decltype(worker), gpu::Worker&>)
          substitute_thin<T>(worker, shape.triangle, shape.diagonal, a_blocks, b_blocks);
      },
      read(tiles), update(b.tile_list()));
}
TESSERA_INSTANTIATE(solve_thin);

}  // namespace tessera::detail
