// Diamonds that are large enough for cuBLAS. They serve where the small ones do not.
#include "codelets/blas/gemm.hpp"
#include "codelets/launch.cuh"
#include "codelets/spectral/diamonds.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

template <Scalar T>
using LargeDiamond = DiamondColumns<T, sweeps_in_a_pass>;

template <Scalar T>
__global__ void write_diamond_columns(LargeDiamond<T> columns, Number<T>* diamonds) {
  const unsigned last_of_warp = min(threadIdx.x | 31U, blockDim.x - 1);
  columns(blockIdx.x, static_cast<int>(threadIdx.x), static_cast<int>(last_of_warp),
          diamonds + blockIdx.x * columns.entries());
}

}  // namespace

template <Scalar T>
void apply_diamonds(Worker& worker, Op op, const RecordedSteps<T>& recorded, Block<T> c) {
  if (op == Op::none && try_small_diamonds(worker, recorded, c)) return;
  const Index most = std::min<Index>(recorded.sweeps, sweeps_in_a_pass);
  T* const diamonds = worker.scratch<T>(2 * most * (recorded.width + most) * recorded.steps);
  T* const products = worker.scratch<T>(most * c.cols);
  const Index passes = blocks_for(recorded.sweeps, most);
  for (Index pass = 0; pass < passes; ++pass) {
    const Index first = acting_in_turn(op, pass, passes) * most;
    const Index count = std::min(most, recorded.sweeps - first);
    const Index steps = recorded.steps_of(first);
    if (steps <= 0) continue;
    const LargeDiamond<T> columns{recorded, first, static_cast<int>(count)};
    launch(worker, write_diamond_columns<T>, static_cast<unsigned>(steps), static_cast<unsigned>(count),
           columns, reinterpret_cast<Number<T>*>(diamonds));
    for (Index turn = 0; turn < steps; ++turn) {
      const Index step = steps - 1 - acting_in_turn(op, turn, steps);
      const Index top = recorded.top(first, step);
      const Block<T> rows = part(c, top, 0, std::min(columns.height(), c.rows - top), c.cols);
      const Block<T> v = part(block_at(diamonds + step * columns.entries(), columns.height(), 2 * count), 0,
                              0, rows.rows, count);
      const Block<T> z = part(v, 0, count, rows.rows, count);
      const Block<T> weights = block_at(products, count, c.cols);
      gemm<T>(worker, 1, adjoint(op == Op::none ? v : z), rows, 0, weights);
      gemm<T>(worker, -1, op == Op::none ? z : v, weights, 1, rows);
    }
  }
}
TESSERA_INSTANTIATE(apply_diamonds);

}  // namespace tessera::detail::gpu
