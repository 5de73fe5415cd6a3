// The Schur panel for a stride of 1 and a rank known at compile time: one thread block, with all rows in
// registers. The warp that holds the top row leads, and finds the records without meeting a barrier. Each
// warp below follows one round of steps behind the warp above it, until its own rows' turn comes.
//
// The pivot column rarely changes. So a round first assumes that it stays, which leaves no branch and no
// shuffle between one pivot and the next, and is taken again if it did not. Both ways give the same bits.
#pragma once

#include "codelets/structured/schur_registers.cuh"
#include "codelets/warp.cuh"

namespace tessera::detail::schur {

using gpu::all_lanes;
using gpu::from_lane;
using gpu::shuffled;

inline constexpr int warp_size = gpu::lanes;
inline constexpr int panel_warps = 8;
inline constexpr int round_steps = 16;
inline constexpr int unsteady = -1;  // for the pivot column of a round in which it changes

// NOLINTBEGIN(modernize-avoid-c-arrays): shared memory and registers

template <class N, int rank, int height>
class PanelWarp {
 public:
  using Records = N[round_steps][2 * rank];
  using Carries = N[round_steps][2];  // what the shifts of G and B move from one warp to the next

  __device__ explicit PanelWarp(Columns<const N> top) {
#pragma unroll
    for (int j = 0; j < 2 * rank; ++j) {
#pragma unroll
      for (int i = 0; i < height; ++i)
        sides_[j / rank].x[j % rank][i] = top.or_zero(threadIdx.x * height + i, j);
    }
  }

  // From this warp's row `first` on. Returns the round's pivot column.
  __device__ __forceinline__ int lead(int first, int likely_column, Records& records, Carries& out) {
    if (likely_column != unsteady) {
      const PanelWarp before = *this;
      bool stayed = false;
      with_constant<rank>(likely_column, [&](int p) { stayed = lead_in_column(p, first, records, out); });
      if (stayed) return likely_column;
      *this = before;
    }
    unsigned columns = 0;
#pragma unroll 1
    for (int k = 0; k < round_steps; k += height) {
#pragma unroll
      for (int i = 0; i < height; ++i)
        columns |= 1U << lead_step((first + k) / height, i, records[k + i], out[k + i]);
    }
    return __popc(columns) == 1 ? __ffs(static_cast<int>(columns)) - 1 : unsteady;
  }

  __device__ __forceinline__ void follow(int column, const Records& records, const Carries& in,
                                         Carries& out) {
    if (column == unsteady) {
#pragma unroll 1
      for (int k = 0; k < round_steps; ++k) take<true>(Step::from(records[k]), in[k], out[k]);
      return;
    }
    with_constant<rank>(column, [&](int p) {
#pragma unroll 8
      for (int k = 0; k < round_steps; ++k) take_in_column<true>(p, Step::from(records[k]), in[k], out[k]);
    });
  }

 private:
  using Step = StepInRegisters<N, rank>;
  static constexpr int multipliers = 2 * (rank - 1);

  // Every lane keeps the top two rows, and does all the divisions. Returns whether p was always the choice.
  __device__ __forceinline__ bool lead_in_column(int p, int first, Records& records, Carries& out) {
    RegisterRows<N, rank, 2> top[2];
    const auto fetch = [&](int place, int owner, int i) {
#pragma unroll
      for (int j = 0; j < 2 * rank; ++j)
        top[j / rank].x[j % rank][place] = from_lane(owner, sides_[j / rank].x[j % rank][i]);
    };
    const auto top_row = [&](int j) { return top[j / rank].x[j % rank][0]; };
    bool stayed = true;
    fetch(0, first / height, 0);
#pragma unroll 1
    for (int k = 0; k < round_steps; k += height) {
#pragma unroll
      for (int i = 0; i < height; ++i) {
        fetch(1, (first + k) / height + (i + 1) / height, (i + 1) % height);
        const auto [pivot, column] = choose_pivot(rank, top_row);
        stayed &= column == p;
        Step step{p, {}};
#pragma unroll
        for (int m = 0; m < multipliers; ++m)
          step.multipliers[m] = multiplier(rank, top_row, Pivot<N>{pivot, p}, m);
#pragma unroll
        for (int side = 0; side < 2; ++side) {
          top[side].shear_all(side == 0 ? Side::left : Side::right, p, step.multipliers);
#pragma unroll
          for (int j = 0; j < rank; ++j) top[side].x[j][0] = top[side].x[j][j == p ? 0 : 1];
        }
        take_in_column<false>(p, step, nullptr, out[k + i]);
        if (lane_ == 0) step.write(pivot, records[k + i]);
      }
    }
    return stayed;
  }

  // From row i of a lane. The lanes share the divisions. Returns the pivot column.
  __device__ __forceinline__ int lead_step(int owner, int i, N* record, N* out) {
    N top[2 * rank];
#pragma unroll
    for (int j = 0; j < 2 * rank; ++j) top[j] = from_lane(owner, sides_[j / rank].x[j % rank][i]);
    // Selects, because registers cannot be indexed.
    const auto top_row = [&](int wanted) {
      N found = top[0];
#pragma unroll
      for (int j = 1; j < 2 * rank; ++j) found = j == wanted ? top[j] : found;
      return found;
    };
    const Pivot<N> pivot = choose_pivot(rank, top_row);
    const N mine = multiplier(rank, top_row, pivot, static_cast<int>(lane_ % multipliers));
    Step step{pivot.column, {}};
#pragma unroll
    for (int k = 0; k < multipliers; ++k) step.multipliers[k] = from_lane(k, mine);
    take<false>(step, nullptr, out);
    if (lane_ == 0) step.write(pivot.value, record);
    return pivot.column;
  }

  template <bool follows>
  __device__ __forceinline__ void take(const Step& step, const N* in, N* out) {
    with_constant<rank>(step.column, [&](int p) { take_in_column<follows>(p, step, in, out); });
  }

  // The rows above a leader are done with.
  template <bool follows>
  __device__ __forceinline__ void take_in_column(int p, const Step& step, const N* in, N* out) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      sides_[side].shear_all(side == 0 ? Side::left : Side::right, p, step.multipliers);
      const N last = sides_[side].shift_down(p);
      if (lane_ == warp_size - 1) out[side] = last;
      const N above = shuffled(last, [](auto part) { return __shfl_up_sync(all_lanes, part, 1); });
      sides_[side].x[p][0] = follows && lane_ == 0 ? in[side] : above;
    }
  }

  unsigned lane_ = threadIdx.x % warp_size;
  RegisterRows<N, rank, height> sides_[2];
};

template <class N, int rank, int height>
__global__ void __launch_bounds__(panel_warps* warp_size)
    eliminate_in_registers(Columns<const N> top, N* records) {
  using Warp = PanelWarp<N, rank, height>;
  constexpr int rounds_a_warp = warp_size * height / round_steps;
  constexpr int round_entries = 2 * rank * round_steps;
  __shared__ __align__(16) typename Warp::Records recent[panel_warps];
  __shared__ __align__(16) typename Warp::Carries carries[2][panel_warps];
  __shared__ int columns[panel_warps];
  const int warp = from_lane(0, static_cast<int>(threadIdx.x / warp_size));
  const int steps = static_cast<int>(top.rows);
  const int rounds = (steps + round_steps - 1) / round_steps;

  Warp rows(top);
  for (int tick = 0; tick < rounds + (rounds - 1) / rounds_a_warp; ++tick) {
    const int round = tick - warp;
    const int own_round = round - warp * rounds_a_warp;
    if (round >= 0 && own_round < 0) {
      rows.follow(columns[round % panel_warps], recent[round % panel_warps], carries[round % 2][warp - 1],
                  carries[round % 2][warp]);
    } else if (own_round >= 0 && own_round < rounds_a_warp && round < rounds) {
      auto& found = recent[round % panel_warps];
      const int likely_column = round == 0 ? unsteady : columns[(round - 1) % panel_warps];
      const int column = rows.lead(own_round * round_steps, likely_column, found, carries[round % 2][warp]);
      if (threadIdx.x % warp_size == 0) columns[round % panel_warps] = column;
      __syncwarp();
      const int count = min(round_entries, 2 * rank * steps - round * round_entries);
      for (int i = static_cast<int>(threadIdx.x % warp_size); i < count; i += warp_size)
        records[round * round_entries + i] = found[i / (2 * rank)][i % (2 * rank)];
    }
    __syncthreads();
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace tessera::detail::schur
