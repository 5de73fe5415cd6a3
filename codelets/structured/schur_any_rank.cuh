// The Schur kernels for any rank and stride. A thread has one row of a window.
#pragma once

#include "codelets/structured/schur_run.cuh"

namespace tessera::detail::schur {

inline constexpr int row_threads = 2 * longest_run;

// A thread block's rows: in shared memory, unless there is a `spill` because they do not fit.
template <class N>
__device__ Columns<N> window_of(N* spill, int cols) {
  extern __shared__ __align__(16) char shared_window[];  // NOLINT(modernize-avoid-c-arrays)
  const Index block = blockIdx.x + Index{gridDim.x} * (blockIdx.y + Index{gridDim.y} * blockIdx.z);
  N* data = spill == nullptr ? reinterpret_cast<N*>(shared_window) : spill + block * blockDim.x * cols;
  return {data, blockDim.x, blockDim.x};
}

template <class N>
__device__ void shear_own_row(Side side, int rank, const N* record, Columns<N> window, int first_col) {
  shear(side, rank, pivot_column(record), record + first_multiplier, [&](int to, N factor, int from) {
    N& target = window(threadIdx.x, first_col + to);
    target = fused(factor, window(threadIdx.x, first_col + from), target);
  });
}

// Zeros come in above row `first` + `distance`.
template <class N>
__device__ void shift_window_column(Columns<N> window, int j, int first, int distance) {
  const int source = static_cast<int>(threadIdx.x) - distance;
  __syncthreads();
  const N moved = source >= first ? window(source, j) : N{};
  __syncthreads();
  window(threadIdx.x, j) = moved;
}

// One thread block, with a thread for each row of `top`.
template <class N>
__global__ void eliminate_any_rank(Columns<const N> top, N* records, int rank, int stride, N* spill) {
  const Columns<N> window = window_of(spill, 2 * rank);
  const int thread = static_cast<int>(threadIdx.x);
  const int rows = static_cast<int>(top.rows);
  for (int j = 0; j < 2 * rank; ++j) window(thread, j) = top(thread, j);

  for (int k = 0; k < rows; ++k) {
    __syncthreads();
    N* record = records + Index{2} * rank * k;
    const auto top_row = [&](int j) { return window(k, j); };
    const Pivot<N> pivot = choose_pivot(rank, top_row);
    if (thread == 0) record_pivot(pivot, record);
    for (int i = thread; i < 2 * (rank - 1); i += rows)
      record[first_multiplier + i] = multiplier(rank, top_row, pivot, i);
    __syncthreads();
    shear_own_row(Side::left, rank, record, window, 0);
    shear_own_row(Side::right, rank, record, window, rank);
    shift_window_column(window, pivot.column, k - k % stride, stride);
    shift_window_column(window, rank + pivot.column, k - k % stride, stride);
  }
}

// Rows that lie a stride apart form a sequence of their own, and blockIdx.z says which one a block takes.
template <class N>
__global__ void __launch_bounds__(row_threads) apply_any_rank(Run<N> run, int rank, N* spill) {
  const Columns<N> window = window_of(spill, rank);
  const int thread = static_cast<int>(threadIdx.x);
  const int stride = static_cast<int>(gridDim.z);
  const int halo = run.steps / stride;
  const Index row = (Index{blockIdx.x} * (row_threads - halo) + thread - halo) * stride + blockIdx.z;
  const Index first_col = Index{blockIdx.y} * rank;
  for (int j = 0; j < rank; ++j) window(thread, j) = run.load(row, first_col + j);

  for (int k = 0; k < run.steps; ++k) {
    const N* record = run.records + Index{2} * rank * k;
    shear_own_row(run.side(), rank, record, window, 0);
    shift_window_column(window, pivot_column(record), 0, 1);
  }
  if (thread < halo || row >= run.after.rows) return;
  for (int j = 0; j < rank; ++j) run.after(row, first_col + j) = window(thread, j);
}

}  // namespace tessera::detail::schur
