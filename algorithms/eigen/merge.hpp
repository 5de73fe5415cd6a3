// The step of Cuppen's divide and conquer: from the eigenpairs of two tridiagonal matrices to those of the
// one that an entry beside the diagonal makes of them.
#pragma once

#include <concepts>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// The eigenpairs of a diagonal block, in any order. The vectors lie where the block does, in a matrix of the
// whole problem's size, so the tiles of all blocks conform.
template <std::floating_point R>
struct SolvedBlock {
  std::vector<double> values;
  TileView<R> vectors;
};

// The two diagonal entries next to the coupling had its magnitude taken off before the halves were solved.
template <std::floating_point R>
struct Halves {
  SolvedBlock<R> top;
  SolvedBlock<R> bottom;
  double coupling;
};

// Merges each pair, all at once, for a matrix whose largest entry is near 1.
template <std::floating_point R>
std::vector<SolvedBlock<R>> merge_halves(std::vector<Halves<R>> pairs);

}  // namespace tessera::detail
