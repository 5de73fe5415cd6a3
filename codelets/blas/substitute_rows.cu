// Triangular substitution for very many right-hand sides that are rows in memory. A thread keeps one in
// registers.
#include "codelets/entrywise/entries.hpp"
#include "codelets/launch.cuh"
#include "codelets/leaves.hpp"
#include "codelets/warp.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int sides_in_a_block = 128;

// An upper triangle is taken backwards, and beyond a small one the last row repeats, with results that are
// dropped.
template <Scalar T>
__global__ void __launch_bounds__(sides_in_a_block)
    substitute_each_side(Entries<const T> a, Entries<T> b, int n, Index sides, bool upper,
                         bool unit_diagonal) {
  constexpr int leaf = many_sides_leaf<T>;
  alignas(16) __shared__ Number<T> columns[leaf][leaf];  // with reciprocals on the diagonal
  const auto seen = [=](int i) { return upper ? max(n - 1 - i, 0) : min(i, n - 1); };
  const int thread = static_cast<int>(threadIdx.x);
#pragma unroll
  for (int j = 0; j < leaf; j += sides_in_a_block / leaf)
    columns[j + thread / leaf][thread % leaf] = a(seen(thread % leaf), seen(j + thread / leaf));
  __syncthreads();
  if (thread < leaf)
    columns[thread][thread] = unit_diagonal ? from_real<T>(1) : reciprocal(columns[thread][thread]);
  __syncthreads();
  const Index side = Index{blockIdx.x} * sides_in_a_block + threadIdx.x;
  if (side >= sides) return;
  Number<T> x[leaf];
#pragma unroll
  for (int i = 0; i < leaf; ++i) x[i] = b(seen(i), side);
#pragma unroll
  for (int j = 0; j < leaf; ++j) {
    if (j >= n) break;
    const Number<T> known = x[j] * columns[j][j];
    b.set(seen(j), side, known);
#pragma unroll
    for (int i = j + 1; i < leaf; ++i) x[i] = minus_product(x[i], columns[j][i], known);
  }
}

}  // namespace

template <Scalar T>
void substitute_many(Worker& worker, const TriangularInput<T>& a, Block<T> b) {
  launch(worker, substitute_each_side<T>, blocks_for(b.cols, sides_in_a_block), sides_in_a_block,
         Entries<const T>(a.matrix), Entries<T>(b), static_cast<int>(b.rows), b.cols,
         a.triangle == Triangle::upper, a.diagonal == Diagonal::unit);
}
TESSERA_INSTANTIATE(substitute_many);

}  // namespace tessera::detail::gpu
