// The Schur panel for a stride of 1 and a rank known at compile time: one thread block, with all rows in
// registers. The warp that holds the top row leads, and finds the records without meeting a barrier. Each
// warp below follows one round of steps behind the warp above it, until its own rows' turn comes.
#pragma once

#include "codelets/structured/schur_registers.cuh"
#include "codelets/warp.cuh"

namespace tessera::detail::schur {

using gpu::all_lanes;
using gpu::from_lane;
using gpu::shuffled;

inline constexpr int warp_size = gpu::lanes;
inline constexpr int panel_warps = 16;
inline constexpr int round_steps = 16;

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

  // From this warp's row `first` on.
  __device__ __forceinline__ void lead(int first, Records& records, Carries& out) {
#pragma unroll 1
    for (int k = 0; k < round_steps; k += height) {
#pragma unroll
      for (int i = 0; i < height; ++i) lead_step((first + k) / height, i, records[k + i], out[k + i]);
    }
  }

  __device__ __forceinline__ void follow(const Records& records, const Carries& in, Carries& out) {
#pragma unroll 1
    for (int k = 0; k < round_steps; ++k) take<true>(Step::from(records[k]), in[k], out[k]);
  }

 private:
  using Step = StepInRegisters<N, rank>;

  // From row i of a lane. The lanes share the divisions.
  __device__ __forceinline__ void lead_step(int owner, int i, N* record, N* out) {
    constexpr int count = 2 * (rank - 1);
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
    const N mine = multiplier(rank, top_row, pivot, static_cast<int>(lane_ % count));
    Step step{pivot.column, {}};
#pragma unroll
    for (int k = 0; k < count; ++k) step.multipliers[k] = from_lane(k, mine);
    take<false>(step, nullptr, out);
    if (lane_ == 0) record_pivot(pivot, record);
    if (lane_ < count) record[first_multiplier + lane_] = mine;
  }

  // The rows above a leader are done with.
  template <bool follows>
  __device__ __forceinline__ void take(const Step& step, const N* in, N* out) {
    with_constant<rank>(step.column, [&](int p) {
#pragma unroll
      for (int side = 0; side < 2; ++side) {
        sides_[side].shear_all(side == 0 ? Side::left : Side::right, p, step.multipliers);
        const N last = sides_[side].shift_down(p);
        if (lane_ == warp_size - 1) out[side] = last;
        const N above = shuffled(last, [](auto part) { return __shfl_up_sync(all_lanes, part, 1); });
        sides_[side].x[p][0] = follows && lane_ == 0 ? in[side] : above;
      }
    });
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
  __shared__ typename Warp::Records recent[panel_warps];
  __shared__ typename Warp::Carries carries[2][panel_warps];
  const int warp = from_lane(0, static_cast<int>(threadIdx.x / warp_size));
  const int steps = static_cast<int>(top.rows);
  const int rounds = (steps + round_steps - 1) / round_steps;

  Warp rows(top);
  for (int tick = 0; tick < rounds + (rounds - 1) / rounds_a_warp; ++tick) {
    const int round = tick - warp;
    const int own_round = round - warp * rounds_a_warp;
    if (round >= 0 && own_round < 0) {
      rows.follow(recent[round % panel_warps], carries[round % 2][warp - 1], carries[round % 2][warp]);
    } else if (own_round >= 0 && own_round < rounds_a_warp && round < rounds) {
      auto& found = recent[round % panel_warps];
      rows.lead(own_round * round_steps, found, carries[round % 2][warp]);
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
