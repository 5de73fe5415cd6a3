// Blocked reflectors of the chase. Those of one step in a group of consecutive sweeps each start a row below
// the last, so they form a diamond V. Their product is I − Z Vᴴ. A sweep's step overlaps the next step of
// earlier sweeps, so in Q the later steps stand further left, and the later sweeps further right.
#pragma once

#include <algorithm>

#include "codelets/number.hpp"
#include "codelets/spectral/sweeps.hpp"
#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

// A record has a multiple of this many sweeps, unless it is the last.
inline constexpr int large_diamond_sweeps = 128;

// Some steps of some sweeps, both counted from 0. The reflector of sweep s and step k acts on the rows of C
// from s + k · width on.
template <Scalar T>
struct RecordedSteps {
  using Value = Number<T>;

  const Value* record;
  Index ld;
  Index width;
  Index sweeps;
  Index steps;
  Index rows;  // of C

  [[nodiscard]] TESSERA_KERNEL Index top(Index sweep, Index step) const { return sweep + step * width; }
  [[nodiscard]] TESSERA_KERNEL Index steps_of(Index sweep) const {
    return std::min(steps, (rows - sweep + width - 1) / width);
  }
  [[nodiscard]] TESSERA_KERNEL int length(Index sweep, Index step) const {
    return sweep < sweeps ? static_cast<int>(std::max<Index>(std::min(rows - top(sweep, step), width), 0))
                          : 0;
  }
  // With tau in the place of its leading 1.
  [[nodiscard]] TESSERA_KERNEL const Value* reflector(Index sweep, Index step) const {
    return record + step * width + sweep * ld;
  }
};

// The number of the factor that acts in this turn, of `count` that form a product of which op is applied.
inline Index acting_in_turn(Op op, Index turn, Index count) {
  return op == Op::none ? count - 1 - turn : turn;
}

// What a CPU's kernel takes of a row of C at a time.
inline constexpr Index strip_alignment_bytes = 128;

// C = op(Q) C, where Q is the product of the reflectors.
namespace cpu {
// C is stored by rows, in whole multiples of `strip_alignment_bytes`.
template <Scalar T>
void apply_diamonds(Worker& worker, Op op, const RecordedSteps<T>& recorded, Block<T> c);
}  // namespace cpu

namespace gpu {
// C is stored by columns, which start at even entries and may be read to an even length.
template <Scalar T>
void apply_diamonds(Worker& worker, Op op, const RecordedSteps<T>& recorded, Block<T> c);

// C = Q C, with a third of the arithmetic. Returns false, and does nothing, unless the band is of the widest
// kind and the GPU's tensor cores suit the precision.
template <Scalar T>
[[nodiscard]] bool try_small_diamonds(Worker& worker, const RecordedSteps<T>& recorded, Block<T> c);
}  // namespace gpu

}  // namespace tessera::detail
