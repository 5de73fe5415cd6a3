// The step of divide and conquer: from the vectors of two diagonal blocks to those of the matrix that couples
// them. See Cuppen, Numer. Math. 36 (1981), and Gu and Eisenstat, SIAM J. Matrix Anal. Appl. 16 (1995).
#pragma once

#include <concepts>
#include <functional>
#include <vector>

#include "codelets/spectral/sweeps.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// The values of a diagonal block, in any order, and its eigenvectors, or its right and left singular vectors.
// They lie where the block does, in matrices of the whole problem's size, so the tiles of all blocks conform.
template <std::floating_point R>
struct SolvedBlock {
  std::vector<double> values;
  std::vector<TileView<R>> sides;
};

// A vector c with an entry on either side of the tear. A tridiagonal matrix is its halves plus c cᵀ. A
// bidiagonal one has cᵀ in the last row of the top half, where that half has a `missing_row`.
struct Coupling {
  double above;
  double below;
};

template <std::floating_point R>
struct Halves {
  SolvedBlock<R> top;
  SolvedBlock<R> bottom;
  Coupling coupling;
};

// Says which of the values to keep, with their vectors.
using Wanted = std::function<std::vector<bool>(const std::vector<double>& values)>;

// Merges each pair, all at once, for a matrix whose largest entry is near 1. Only the last merge may keep
// less than all.
template <std::floating_point R>
std::vector<SolvedBlock<R>> merge_halves(Condensed form, std::vector<Halves<R>> pairs, const Wanted& wanted);

}  // namespace tessera::detail
