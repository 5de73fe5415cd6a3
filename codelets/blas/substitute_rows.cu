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

// An upper triangle is taken backwards, and a small one is padded with zeros.
template <Scalar T>
__global__ void __launch_bounds__(sides_in_a_block)
    substitute_each_side(Entries<const T> a, Entries<T> b, int n, Index sides, bool upper,
                         bool unit_diagonal) {
  constexpr int leaf = many_sides_leaf<T>;
  alignas(16) __shared__ Number<T> columns[leaf][leaf];  // with reciprocals on the diagonal
  const auto seen = [=](int i) { return upper ? max(n - 1 - i, 0) : min(i, n - 1); };
  for (int k = static_cast<int>(threadIdx.x); k < leaf * leaf; k += sides_in_a_block) {
    const int i = k % leaf;
    const int j = k / leaf;
    Number<T> entry{};
    if (i >= j && i < n) entry = a(seen(i), seen(j));
    if (i == j) entry = unit_diagonal ? from_real<T>(1) : reciprocal(entry);
    columns[j][i] = entry;
  }
  __syncthreads();
  const Index stride = Index{gridDim.x} * sides_in_a_block;
  for (Index side = Index{blockIdx.x} * sides_in_a_block + threadIdx.x; side < sides; side += stride) {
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
}

}  // namespace

template <Scalar T>
void substitute_many(Worker& worker, const TriangularInput<T>& a, Block<T> b) {
  constexpr Index sides_for_a_thread = 4;  // which share the loading of the triangle
  launch(worker, substitute_each_side<T>, blocks_for(b.cols, sides_in_a_block * sides_for_a_thread),
         sides_in_a_block, Entries<const T>(a.matrix), Entries<T>(b), static_cast<int>(b.rows), b.cols,
         a.triangle == Triangle::upper, a.diagonal == Diagonal::unit);
}
TESSERA_INSTANTIATE(substitute_many);

}  // namespace tessera::detail::gpu
