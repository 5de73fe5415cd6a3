// The Schur kernels for a stride of 1 and a rank known at compile time. A thread holds consecutive rows in
// registers, where a shift costs nothing: each fma writes its result one register further on.
#pragma once

#include "codelets/cuda/schur_run.cuh"

namespace tessera::detail::schur {

inline constexpr int warp = 32;
inline constexpr int window_threads = 128;
inline constexpr unsigned all_lanes = ~0U;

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

template <class N, class Shuffle>
__device__ __forceinline__ N shuffled(N x, const Shuffle& shuffle) {
  if constexpr (std::floating_point<N>) {
    return shuffle(x);
  } else {
    return {shuffle(x.re), shuffle(x.im)};
  }
}

template <class N>
__device__ __forceinline__ N from_lane(int lane, N x) {
  return shuffled(x, [lane](auto part) { return __shfl_sync(all_lanes, part, lane); });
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

  // Across the thread block, through a slot for each thread.
  __device__ __forceinline__ void shift_down(int p, N* slots) {
    slots[threadIdx.x + 1] = x[p][height - 1];
#pragma unroll
    for (int i = height - 1; i > 0; --i) x[p][i] = x[p][i - 1];
    __syncthreads();
    x[p][0] = slots[threadIdx.x];
  }

  // Across the warp. This is shifting column p down and dropping the top row.
  __device__ __forceinline__ void shift_others_up(int p) {
#pragma unroll
    for (int j = 0; j < rank; ++j) {
      if (j == p) continue;
      const N below = shuffled(x[j][0], [](auto part) { return __shfl_down_sync(all_lanes, part, 1); });
#pragma unroll
      for (int i = 0; i + 1 < height; ++i) x[j][i] = x[j][i + 1];
      x[j][height - 1] = below;
    }
  }
};

// One warp, so that the chain of steps meets no barrier. Its lanes share the divisions.
template <class N, int rank>
__global__ void __launch_bounds__(warp) eliminate_in_registers(Columns<const N> top, N* records) {
  constexpr int height = longest_run / warp;
  constexpr int multiplier_count = 2 * (rank - 1);
  const int lane = static_cast<int>(threadIdx.x);
  RegisterRows<N, rank, height> g;
  RegisterRows<N, rank, height> b;
#pragma unroll
  for (int j = 0; j < rank; ++j) {
#pragma unroll
    for (int i = 0; i < height; ++i) {
      g.x[j][i] = top.or_zero(lane * height + i, j);
      b.x[j][i] = top.or_zero(lane * height + i, rank + j);
    }
  }

  for (N* record = records; record < records + 2 * rank * top.rows; record += 2 * rank) {
    N first_row[2 * rank];
#pragma unroll
    for (int j = 0; j < rank; ++j) {
      first_row[j] = from_lane(0, g.x[j][0]);
      first_row[rank + j] = from_lane(0, b.x[j][0]);
    }
    // Selects, because registers cannot be indexed.
    const auto top_row = [&](int wanted) {
      N found = first_row[0];
#pragma unroll
      for (int j = 1; j < 2 * rank; ++j) found = j == wanted ? first_row[j] : found;
      return found;
    };
    const Pivot<N> pivot = choose_pivot(rank, top_row);
    const N mine = multiplier(rank, top_row, pivot, lane % multiplier_count);
    N multipliers[multiplier_count];
#pragma unroll
    for (int k = 0; k < multiplier_count; ++k) multipliers[k] = from_lane(k, mine);
    if (lane == 0) record_pivot(pivot, record);
    if (lane < multiplier_count) record[first_multiplier + lane] = mine;

    with_constant<rank>(pivot.column, [&](int p) {
      g.shear_all(Side::left, p, multipliers);
      g.shift_others_up(p);
      b.shear_all(Side::right, p, multipliers);
      b.shift_others_up(p);
    });
  }
}

template <Side side, class N, int rank, int height>
__device__ __forceinline__ void take_steps(RegisterRows<N, rank, height>& rows, const N* records, int steps,
                                           N (*slots)[window_threads + 1]) {
  int next_column = pivot_column(records);
  for (int k = 0; k < steps; ++k) {
    const N* record = records + 2 * rank * k;
    // Read a step ahead, so that the branch never waits for it.
    const int column = next_column;
    next_column = pivot_column(k + 1 < steps ? record + 2 * rank : record);
    N multipliers[2 * (rank - 1)];
#pragma unroll
    for (int i = 0; i < 2 * (rank - 1); ++i) multipliers[i] = record[first_multiplier + i];
    with_constant<rank>(column, [&](int p) {
      rows.shear_all(side, p, multipliers);
      rows.shift_down(p, slots[k % 2]);
    });
  }
}

// Columns pass through shared memory, so that global memory is read and written in order. An odd height
// avoids bank conflicts there.
template <class N, int rank, int height>
__global__ void __launch_bounds__(window_threads) apply_in_registers(Run<N> run) {
  constexpr int window = window_threads * height;
  __shared__ N stage[std::max(window, 2 * rank * longest_run)];
  __shared__ N slots[2][window_threads + 1];
  const int thread = static_cast<int>(threadIdx.x);
  const Index first_row = Index{blockIdx.x} * (window - run.steps) - run.steps;
  const Index first_col = Index{blockIdx.y} * rank;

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

  for (int i = thread; i < 2 * rank * run.steps; i += window_threads) stage[i] = run.records[i];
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
