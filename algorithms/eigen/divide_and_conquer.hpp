// The vectors of a tridiagonal or bidiagonal matrix with the diagonal d, and e beside it. Every rank passes
// the same finite entries, of any scale, and gets all values, to within a few ε of the norm. Only the last
// merge, which is three quarters of the work, can leave out vectors that are not wanted.
#pragma once

#include <concepts>
#include <vector>

#include "algorithms/eigen/eigenpairs.hpp"

namespace tessera::detail {

template <std::floating_point R>
Eigenpairs<R> tridiagonal_vectors(Graph& graph, Index tile, const std::vector<R>& d, const std::vector<R>& e,
                                  const Choose<R>& choose);

template <std::floating_point R>
struct SingularTriplets {
  std::vector<R> values;  // all, descending
  TileView<R> left;
  TileView<R> right;
};

// For an upper bidiagonal matrix, and its largest `count` values.
template <std::floating_point R>
SingularTriplets<R> bidiagonal_vectors(Graph& graph, Index tile, const std::vector<R>& d,
                                       const std::vector<R>& e, Index count);

}  // namespace tessera::detail
