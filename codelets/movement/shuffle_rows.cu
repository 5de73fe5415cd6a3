#include "codelets/launch.cuh"
#include "codelets/movement/shuffle_rows.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int threads = 1024;
constexpr int rows_per_thread = most_shuffled_rows / threads;

// A column's lines are written while they are still in the cache from being read.
template <Scalar T>
__global__ void __launch_bounds__(threads) shuffle_columns(RowShuffle<T> s) {
  typename RowShuffle<T>::Rows from[rows_per_thread];
  typename RowShuffle<T>::Rows to[rows_per_thread];
  const auto for_each_row = [&](const auto& visit) {
#pragma unroll
    for (int k = 0; k < rows_per_thread; ++k) {
      if (const Index i = threadIdx.x + k * threads; i < s.rows) visit(k, i);
    }
  };
  for_each_row([&](int k, Index i) {
    from[k] = s.row(s.from[i]);
    to[k] = s.row(s.to[i]);
  });
  for (Index j = blockIdx.x; j < s.cols; j += gridDim.x) {
    Number<T> moving[rows_per_thread];
    for_each_row([&](int k, Index /*i*/) { moving[k] = from[k][j]; });
    __syncthreads();
    for_each_row([&](int k, Index /*i*/) { to[k][j] = moving[k]; });
  }
}

}  // namespace

// Memory limits this, so some multiprocessors do nearly as well as all, and the rest go on with products.
template <Scalar T>
void shuffle(Worker& worker, const RowShuffle<T>& rows) {
  constexpr Index most_blocks = 64;
  launch(worker, shuffle_columns<T>, static_cast<unsigned>(std::min(rows.cols, most_blocks)), threads, rows);
}
TESSERA_INSTANTIATE(shuffle);

}  // namespace tessera::detail::gpu
