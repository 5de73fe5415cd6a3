// Runs of Schur steps inside a task's body.
//
// Generators lie side by side, r columns each: the first half of them are sheared as G is, the rest as B is.
// Records lie in the columns of a 2r × steps block. Runs start and end at multiples of the stride m. A column
// that has shifted is then out of play for m steps, so a run of s steps looks no more than s rows up.
#pragma once

#include <algorithm>

#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

// The most steps that one kernel applies, and so the largest stride.
inline constexpr int longest_run = 256;

// Of a GPU's register kernels.
inline bool has_pipelines(Index rank, Index stride) { return stride == 1 && rank >= 2 && rank <= 4; }

inline Index run_length(Index stride) { return longest_run / stride * stride; }

// `eliminate_run` eliminates as many leading rows of [G B] as suits one kernel, and returns their number.
//
// `apply_records` takes any number of recorded steps on `before`, and leaves its last rows in `after`. Its
// other rows are the halo: one for each step, or fewer if only zeros lie above.
namespace cpu {
template <Scalar T>
Index eliminate_run(Worker& worker, Index stride, Input<T> live, Block<T> records);
template <Scalar T>
void apply_records(Worker& worker, Index stride, Input<T> records, Input<T> before, Block<T> after);
}  // namespace cpu

// A GPU can take a panel's steps on further rows while it finds them. These two do nothing and return false
// where its kernels do not suit.
//
// `eliminate_beside` does what `eliminate_run` does for all of `live`, and then `apply_records`.
//
// `eliminate_ahead` leaves the rows below `live` in `after`. `before` has them, below their halo, as they
// were before the earlier records.
namespace gpu {
template <Scalar T>
bool eliminate_beside(Worker& worker, Index stride, Input<T> live, Block<T> records, Input<T> before,
                      Block<T> after);
template <Scalar T>
bool eliminate_ahead(Worker& worker, Index stride, Input<T> live, Block<T> records, Input<T> earlier_records,
                     Input<T> before, Block<T> after);

template <Scalar T>
Index eliminate_run(Worker& worker, Index stride, Input<T> live, Block<T> records);
template <Scalar T>
void apply_records(Worker& worker, Index stride, Input<T> records, Input<T> before, Block<T> after);
}  // namespace gpu

}  // namespace tessera::detail
