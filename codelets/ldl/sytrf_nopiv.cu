#include "codelets/entrywise/entries.cuh"
#include "codelets/ldl/operations.hpp"
#include "codelets/ldl/sytrf_nopiv.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int threads_per_row = 8;

// A step only reads its own column, which keeps L D in shared memory, so it needs one barrier.
template <Scalar T>
__global__ void eliminate_columns(Symmetry symmetry, Entries<T> a, int n) {
  __shared__ Number<T> columns[unblocked_ldl_size<T>][unblocked_ldl_size<T>];
  const auto i = static_cast<int>(threadIdx.x);
  const auto lane = static_cast<int>(threadIdx.y);
  for (int j = lane; j <= i; j += threads_per_row) columns[j][i] = a(i, j);
  for (int k = 0; k < n; ++k) {
    __syncthreads();
    if (i < k) continue;
    const Number<T> pivot = diagonal_entry(symmetry, columns[k][k]);
    const Number<T> multiplier = ratio(columns[k][i], pivot);
    if (lane == 0) a.set(i, k, i == k ? pivot : multiplier);
    for (int j = k + 1 + lane; j <= i; j += threads_per_row)
      columns[j][i] = columns[j][i] - multiplier * mirrored_entry(symmetry, columns[k][j]);
  }
}

}  // namespace

template <Scalar T>
void sytf2_nopiv(Worker& worker, Symmetry symmetry, Block<T> a) {
  launch(worker, eliminate_columns<T>, 1, dim3(static_cast<unsigned>(a.rows), threads_per_row), symmetry,
         Entries<T>(a), static_cast<int>(a.rows));
}
TESSERA_INSTANTIATE(sytf2_nopiv);

TESSERA_INSTANTIATE_FOR(for_each_entry, DivideByPivots);
TESSERA_INSTANTIATE_FOR(for_each_entry, MultiplyByPivots);
TESSERA_INSTANTIATE_FOR(for_each_entry, PlaceRows);
TESSERA_INSTANTIATE_FOR(for_each_entry, SeparateMultipliers);

}  // namespace tessera::detail::gpu
