// X ↦ A X, in O(r n log n) a column.
#pragma once

#include "algorithms/structured/displacement.hpp"

namespace tessera::detail {

template <Scalar T>
LinearMap<T> fast_product(const Displacement<T>& a);

// From generators in tiles, by transforms in so many pieces.
template <Scalar T>
LinearMap<T> product_of_generators(const DisplacementShape& a, const RowTiles<T>& generators, Index pieces);

}  // namespace tessera::detail
