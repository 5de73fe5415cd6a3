#include "codelets/blas/scaled_gemm.hpp"
#include "codelets/launch.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int product_threads = 512;
constexpr int loads_in_flight = 8;

// The loads lie `step` columns apart, and those from `end` on are beyond the row.
template <Scalar T>
__device__ void add_products(Number<T>& sum, const Number<T>* entries, const ScaledEntries<T>& a,
                             const Number<T>* factors, int step, Index end) {
#pragma unroll
  for (int load = 0; load < loads_in_flight; ++load) {
    if (load * step < end) sum = sum + entries[load] * in_form<T>(a.form, factors[load]);
  }
}

template <class Sum>
__device__ void sum_into_first_turn(Sum* own, int turn, int turns, int stride) {
  for (int half = turns / 2; half > 0; half /= 2) {
    __syncthreads();
    if (turn < half) *own = *own + own[half * stride];
  }
}

// A thread block takes `height` rows. The threads of a row take its entries in turn, and add up in a fixed
// order.
template <Scalar T>
__global__ void __launch_bounds__(product_threads)
    add_products_of_rows(Number<T> alpha, ScaledEntries<T> a, Region shape, Entries<const T> b, Entries<T> c,
                         int cols, int height) {
  __shared__ Number<T> partial[product_threads];
  const int thread = static_cast<int>(threadIdx.x);
  const int turns = product_threads / height;
  const int turn = shape.transposed ? thread % turns : thread / height;
  const Index row = Index{blockIdx.x} * height + (shape.transposed ? thread / turns : thread % height);

  Number<T> sums[thin_columns] = {};
  for (Index first = turn; first < shape.cols && row < shape.rows; first += loads_in_flight * turns) {
    Number<T> entries[loads_in_flight];
    const auto place = [&](int load) { return std::min(first + load * turns, shape.cols - 1); };
#pragma unroll
    for (int load = 0; load < loads_in_flight; ++load) entries[load] = a.source(row, place(load));
#pragma unroll
    for (int load = 0; load < loads_in_flight; ++load) entries[load] = a.of(entries[load], row, place(load));
#pragma unroll
    for (int j = 0; j < thin_columns; ++j) {
      if (j >= cols) break;
      Number<T> factors[loads_in_flight];
#pragma unroll
      for (int load = 0; load < loads_in_flight; ++load) factors[load] = b(place(load), j);
      add_products<T>(sums[j], entries, a, factors, turns, shape.cols - first);
    }
  }
#pragma unroll
  for (int j = 0; j < thin_columns; ++j) {
    if (j >= cols) break;
    __syncthreads();
    partial[thread] = sums[j];
    sum_into_first_turn(partial + thread, turn, turns, shape.transposed ? 1 : height);
    if (turn == 0 && row < shape.rows) c.set(row, j, c(row, j) + alpha * partial[thread]);
  }
}

}  // namespace

template <Scalar T>
void add_thin_product(Worker& worker, Factor<T> alpha, const ScaledEntries<T>& a, const Region& shape_of_a,
                      Input<T> b, Block<T> c) {
  // Thread blocks for all multiprocessors, whose warps still read whole sectors.
  const auto [least, most] = shape_of_a.transposed ? std::pair(1, 64) : std::pair(8, 256);
  int height = least;
  while (height < most && c.rows / height > 512) height *= 2;
  launch(worker, add_products_of_rows<T>, blocks_for(c.rows, height), product_threads, number(alpha), a,
         shape_of_a, Entries<const T>(b), Entries<T>(c), static_cast<int>(c.cols), height);
}
TESSERA_INSTANTIATE(add_thin_product);

}  // namespace tessera::detail::gpu
