#include "codelets/lapack/larfb.hpp"

#include "codelets/blas/gemm.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void larfb(Priority priority, const TileList<T>& v, const Tile<T>& t, const TileList<T>& c) {
  submit(
      {"larfb", priority, {}, multiply_adds<T>(2 * volume(stacked_rows(c), c[0].cols, t.cols)).by({0.5})},
      [](auto& worker, const auto& v_blocks, auto t_block, const auto& c_blocks) {
        const Block<T> projected = scratch_block<T>(worker, t_block.rows, c_blocks[0].cols);
        const Block<T> weights = scratch_block<T>(worker, projected.rows, projected.cols);
        for (std::size_t i = 0; i < c_blocks.size(); ++i)
          gemm(worker, 1, adjoint(v_blocks[i]), c_blocks[i], i == 0 ? T{0} : T{1}, projected);
        gemm(worker, 1, t_block, projected, 0, weights);
        for (std::size_t i = 0; i < c_blocks.size(); ++i)
          gemm(worker, -1, v_blocks[i], weights, 1, c_blocks[i]);
      },
      read(v), read(t), update(c));
}
TESSERA_INSTANTIATE(larfb);

}  // namespace tessera::detail
