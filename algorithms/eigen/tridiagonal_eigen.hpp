// Eigenvalues of the symmetric tridiagonal matrix with diagonal d and subdiagonal e, in ascending order and
// to within a few ε of its norm. Every rank passes the same finite entries, of any scale, and gets all
// values.
#pragma once

#include <concepts>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// The largest `count` of them, by bisection.
template <std::floating_point R>
std::vector<R> tridiagonal_values(Graph& graph, const std::vector<R>& d, const std::vector<R>& e,
                                  Index count);

// By divide and conquer. The vectors, which are real, overwrite the whole matrix z.
template <Scalar T>
std::vector<Real<T>> tridiagonal_vectors(const std::vector<Real<T>>& d, const std::vector<Real<T>>& e,
                                         const TileView<T>& z);

}  // namespace tessera::detail
