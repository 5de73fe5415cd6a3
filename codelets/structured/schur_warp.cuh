// A warp's rows of [G B] in its registers, for a stride of 1 and a rank known at compile time. The warp that
// holds the top row leads, and finds the records of a round of steps without meeting a barrier.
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
inline constexpr int round_steps = 16;
inline constexpr int unsteady = -1;  // for the pivot column of a round in which it changes

__device__ __forceinline__ int lane() { return static_cast<int>(threadIdx.x % warp_size); }

// NOLINTBEGIN(modernize-avoid-c-arrays): shared memory and registers

template <class N, int rank, int height>
class WarpRows {
 public:
  using Records = N[round_steps][2 * rank];
  using Carries = N[round_steps][2];  // what the shifts of G and B move from one warp to the next

  // From a lane's first row, and the first columns of the two generators.
  __device__ WarpRows(Columns<const N> source, Index first_row, const Index (&first_cols)[2]) {
    for_each_register([&](N& entry, int i, int side, int j) {
      entry = source.or_zero(first_row + i, first_cols[side] + j);
    });
  }

  __device__ void store(Columns<N> target, Index first_row, const Index (&first_cols)[2]) {
    for_each_register([&](N entry, int i, int side, int j) {
      if (first_row + i >= 0 && first_row + i < target.rows)
        target(first_row + i, first_cols[side] + j) = entry;
    });
  }

  // From this warp's row `first` on. Returns the round's pivot column.
  __device__ __forceinline__ int lead(int first, int likely_column, Records& records, Carries& out) {
    if (likely_column != unsteady) {
      const WarpRows before = *this;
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

  __device__ __forceinline__ void follow(int column, int steps, const Records& records, const Carries& in,
                                         Carries& out) {
    if (column == unsteady) {
#pragma unroll 1
      for (int k = 0; k < steps; ++k) take<true>(Step::from(records[k]), in[k], out[k]);
      return;
    }
    with_constant<rank>(column, [&](int p) {
#pragma unroll 1
      for (int first = 0; first < round_steps; first += batch) {
        // The compiler would not move these loads above the stores of earlier steps.
        Step steps_ahead[batch];
        N carried[batch][2];
#pragma unroll
        for (int k = 0; k < batch; ++k) {
          steps_ahead[k] = Step::from(records[first + k]);
          carried[k][0] = in[first + k][0];
          carried[k][1] = in[first + k][1];
        }
#pragma unroll
        for (int k = 0; k < batch; ++k) take_in_column<true>(p, steps_ahead[k], carried[k], out[first + k]);
      }
    });
  }

 private:
  using Step = StepInRegisters<N, rank>;
  static constexpr int batch = 2 * height;  // of the steps that a follower loads at once
  static constexpr int multipliers = 2 * (rank - 1);

  template <class Visit>
  __device__ __forceinline__ void for_each_register(const Visit& visit) {
#pragma unroll
    for (int j = 0; j < 2 * rank; ++j) {
#pragma unroll
      for (int i = 0; i < height; ++i) visit(sides_[j / rank].x[j % rank][i], i, j / rank, j % rank);
    }
  }

  // Every lane keeps the top two rows, and does all the divisions. Returns whether p was always the choice.
  __device__ __forceinline__ bool lead_in_column(int p, int first, Records& records, Carries& out) {
    RegisterRows<N, rank, 2> top[2];
    const auto fetch = [&](int j, int place, int owner, int i) {
      top[j / rank].x[j % rank][place] = from_lane(owner, sides_[j / rank].x[j % rank][i]);
    };
    const auto top_row = [&](int j) { return top[j / rank].x[j % rank][0]; };
    Pivot<N> pivot;
    Step step{p, {}};
    const auto find_step = [&] {
      pivot = choose_pivot(rank, top_row);
#pragma unroll
      for (int m = 0; m < multipliers; ++m)
        step.multipliers[m] = multiplier(rank, top_row, Pivot<N>{pivot.value, p}, m);
    };
#pragma unroll
    for (int j = 0; j < 2 * rank; ++j) {
#pragma unroll
      for (int i = 0; i < 2; ++i) fetch(j, i, first / height + i / height, i % height);
    }
    find_step();

    bool stayed = true;
#pragma unroll 1
    for (int k = 0; k < round_steps; k += height) {
#pragma unroll
      for (int i = 0; i < height; ++i) {
        stayed &= pivot.column == p;
        if (lane() == 0) step.write(pivot.value, records[k + i]);
        top[0].shear_all(Side::left, p, step.multipliers);
        top[1].shear_all(Side::right, p, step.multipliers);
        take_in_column<false>(p, step, nullptr, out[k + i]);
        // The pivot column shifts down as the top does, so only the others bring in a new row.
#pragma unroll
        for (int j = 0; j < 2 * rank; ++j) {
          if (j % rank == p) continue;
          top[j / rank].x[j % rank][0] = top[j / rank].x[j % rank][1];
          fetch(j, 1, first / height + k / height + (i + 2) / height, (i + 2) % height);
        }
        // Here the next step's divisions overlap this one's shears.
        find_step();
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
    const N mine = multiplier(rank, top_row, pivot, lane() % multipliers);
    Step step{pivot.column, {}};
#pragma unroll
    for (int k = 0; k < multipliers; ++k) step.multipliers[k] = from_lane(k, mine);
    take<false>(step, nullptr, out);
    if (lane() == 0) step.write(pivot.value, record);
    return pivot.column;
  }

  template <bool follows>
  __device__ __forceinline__ void take(const Step& step, const N* in, N* out) {
    with_constant<rank>(step.column, [&](int p) { take_in_column<follows>(p, step, in, out); });
  }

  // The rows above a leader are done with.
  template <bool follows>
  __device__ __forceinline__ void take_in_column(int p, const Step& step, const N* in, N* out) {
    struct alignas(2 * sizeof(N) > 16 ? 16 : 2 * sizeof(N)) Pair {  // for one store
      N of[2];
    } last;
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      sides_[side].shear_all(side == 0 ? Side::left : Side::right, p, step.multipliers);
      last.of[side] = sides_[side].shift_down(p);
      const N above = shuffled(last.of[side], [](auto part) { return __shfl_up_sync(all_lanes, part, 1); });
      sides_[side].x[p][0] = follows && lane() == 0 ? in[side] : above;
    }
    if (lane() == warp_size - 1) *reinterpret_cast<Pair*>(out) = last;
  }

  RegisterRows<N, rank, height> sides_[2];
};

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace tessera::detail::schur
