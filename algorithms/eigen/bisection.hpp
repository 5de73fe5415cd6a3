#pragma once

#include <concepts>
#include <vector>

#include "runtime/graph/graph.hpp"

namespace tessera::detail {

// The largest `count` eigenvalues of the symmetric tridiagonal matrix with diagonal d and subdiagonal e, in
// ascending order and to within a few ε of its norm. Every rank passes the same finite entries, of any scale,
// and gets the values.
template <std::floating_point R>
std::vector<R> tridiagonal_values(Graph& graph, const std::vector<R>& d, const std::vector<R>& e,
                                  Index count);

}  // namespace tessera::detail
