#pragma once

#include "algorithms/structured/displacement.hpp"

namespace tessera::detail {

// X ↦ A X, in O(r n log n) a column. The map keeps the generators, and transforms them once on each rank
// that it runs on.
template <Scalar T>
LinearMap<T> fast_product(Graph& graph, const SharedDisplacement<T>& a);

template <Scalar T>
LinearMap<T> fast_product(Graph& graph, Displacement<T> a) {
  return fast_product(graph, std::make_shared<const Displacement<T>>(std::move(a)));
}

}  // namespace tessera::detail
