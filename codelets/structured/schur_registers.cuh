// The Schur update for a stride of 1 and a rank known at compile time. A thread holds consecutive rows in
// registers, where a shift costs nothing: each fma writes its result one register further on.
#pragma once

#include "codelets/structured/schur_run.cuh"

namespace tessera::detail::schur {

inline constexpr int window_threads = 128;

// NOLINTBEGIN(modernize-avoid-c-arrays): shared memory and registers

// Calls use(constant), with the constant that equals p.
template <int count, class Use>
__device__ __forceinline__ void with_constant(int p, const Use& use) {
  if constexpr (count == 1) {
    use(0);
  } else if (p == count - 1) {
    use(count - 1);
  } else {
    with_constant<count - 1>(p, use);
  }
}

template <class N, int rank, int height>
struct RegisterRows {
  N x[rank][height];

  __device__ __forceinline__ void shear_all(Side side, int p, const N* multipliers) {
    shear(side, rank, p, multipliers, [&](int to, N factor, int from) {
#pragma unroll
      for (int i = height - 1; i >= 0; --i) x[to][i] = fused(factor, x[from][i], x[to][i]);
    });
  }

  // Returns what falls off the end, and leaves the first row to the caller.
  __device__ __forceinline__ N shift_down(int p) {
    const N last = x[p][height - 1];
#pragma unroll
    for (int i = height - 1; i > 0; --i) x[p][i] = x[p][i - 1];
    return last;
  }
};

// A record's instructions, in registers.
template <class N, int rank>
struct StepInRegisters {
  int column;
  N multipliers[2 * (rank - 1)];

  __device__ __forceinline__ static StepInRegisters from(const N* record) {
    StepInRegisters step{pivot_column(record), {}};
#pragma unroll
    for (int i = 0; i < 2 * (rank - 1); ++i) step.multipliers[i] = record[first_multiplier + i];
    return step;
  }

  __device__ __forceinline__ void write(N pivot, N* record) const {
    record_pivot<N>({pivot, column}, record);
#pragma unroll
    for (int i = 0; i < 2 * (rank - 1); ++i) record[first_multiplier + i] = multipliers[i];
  }
};

template <Side side, class N, int rank, int height>
__device__ __forceinline__ void take_steps(RegisterRows<N, rank, height>& rows, const N* records, int steps,
                                           N (*slots)[window_threads + 1]) {
  auto next = StepInRegisters<N, rank>::from(records);
  for (int k = 0; k < steps; ++k) {
    // Read a step ahead, so that nothing waits for it.
    const auto step = next;
    next = next.from(records + 2 * rank * (k + 1 < steps ? k + 1 : k));
    with_constant<rank>(step.column, [&](int p) {
      rows.shear_all(side, p, step.multipliers);
      slots[k % 2][threadIdx.x + 1] = rows.shift_down(p);
      __syncthreads();
      rows.x[p][0] = slots[k % 2][threadIdx.x];
    });
  }
}

// Columns pass through shared memory, so that global memory is read and written in order. An odd height
// avoids bank conflicts there.
template <class N, int rank, int height>
__global__ void __launch_bounds__(window_threads, 3) apply_in_registers(Run<N> run) {
  constexpr int window = window_threads * height;
  __shared__ N stage[std::max(window, 2 * rank * longest_run)];
  __shared__ N slots[2][window_threads + 1];
  const int thread = static_cast<int>(threadIdx.x);
  const Index first_row = Index{blockIdx.x} * (window - run.steps) - run.steps;
  const Index first_col = Index{blockIdx.y} * rank;

  constexpr int records_a_thread = 2 * rank * longest_run / window_threads;
  N records[records_a_thread];
#pragma unroll
  for (int i = 0; i < records_a_thread; ++i)
    records[i] = run.records[min(i * window_threads + thread, 2 * rank * run.steps - 1)];

  RegisterRows<N, rank, height> rows;
#pragma unroll
  for (int j = 0; j < rank; ++j) {
#pragma unroll
    for (int i = 0; i < height; ++i) {
      const int row = i * window_threads + thread;
      stage[row] = run.load(first_row + row, first_col + j);
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < height; ++i) rows.x[j][i] = stage[thread * height + i];
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < records_a_thread; ++i) stage[i * window_threads + thread] = records[i];
  if (thread < 2) slots[thread][0] = N{};
  __syncthreads();
  if (run.side() == Side::left) {
    take_steps<Side::left>(rows, stage, run.steps, slots);
  } else {
    take_steps<Side::right>(rows, stage, run.steps, slots);
  }

#pragma unroll
  for (int j = 0; j < rank; ++j) {
    __syncthreads();
#pragma unroll
    for (int i = 0; i < height; ++i) stage[thread * height + i] = rows.x[j][i];
    __syncthreads();
    for (int row = run.steps + thread; row < window && first_row + row < run.after.rows;
         row += window_threads)
      run.after(first_row + row, first_col + j) = stage[row];
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace tessera::detail::schur
