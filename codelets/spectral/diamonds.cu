// Diamonds that are large enough for cuBLAS. They serve where the small ones do not.
#include <array>

#include "codelets/blas/gemm.hpp"
#include "codelets/launch.cuh"
#include "codelets/spectral/diamonds.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

// Writes column j of V and Z, which lie side by side, for `count` sweeps from `first` on. That of Z is
// H₀ ⋯ Hⱼ₋₁ vⱼ tauⱼ, so all are independent.
template <Scalar T>
struct LargeDiamond {
  using Value = Number<T>;

  RecordedSteps<T> recorded;
  Index first;
  int count;

  [[nodiscard]] TESSERA_KERNEL Index height() const { return recorded.width + count; }
  [[nodiscard]] TESSERA_KERNEL Index entries() const { return 2 * height() * count; }

  // Any `last` from j on gives the same. With a common one, the threads of a warp stay together.
  __device__ void operator()(Index step, int j, int last, Value* diamond) const {
    std::array<Value, std::size_t{widest_band<T> + large_diamond_sweeps}> storage{};
    Value* z = storage.data();
    for (int i = last; i >= 0; --i) reflect(first + i, step, i == j, z + i);

    Value* v_column = diamond + j * height();
    Value* z_column = v_column + count * height();
    const Value* v = recorded.reflector(first + j, step);
    const int end = j + recorded.length(first + j, step);
    for (int r = 0; r < height(); ++r) {
      v_column[r] = r > j && r < end ? v[r - j] : Value{};
      z_column[r] = z[r];
    }
    if (end > j) v_column[j] = Value{1};
  }

  // z = H z, plus tau v if it is the column's own reflector.
  __device__ void reflect(Index sweep, Index step, bool is_own, Value* z) const {
    const int length = recorded.length(sweep, step);
    if (length == 0) return;
    const Value* v = recorded.reflector(sweep, step);
    Value product = is_own ? Value{-1} : z[0];
    for (int r = 1; r < length && !is_own; ++r) product = product + conj(v[r]) * z[r];
    const Value weight = v[0] * product;
    z[0] = z[0] - weight;
    for (int r = 1; r < length; ++r) z[r] = z[r] - weight * v[r];
  }
};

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
  const Index most = std::min<Index>(recorded.sweeps, large_diamond_sweeps);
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
