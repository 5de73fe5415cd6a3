// The largest and the smallest singular value of a triangle, by power iteration from a random vector.
#pragma once

#include "tiles/tile_view.hpp"

namespace tessera::detail {

struct ExtremeValue {
  double estimate;  // inside the range of the singular values, and mostly within a tenth of its end
  double bound;     // outside it, unless the random vector was nearly orthogonal to the singular vector
};

// R is square and upper triangular with zeros below, from a matrix whose largest entry is near 1.
template <Scalar T>
ExtremeValue largest_singular_value(const TileView<T>& r);

// 0 if a solve with R overflows.
template <Scalar T>
ExtremeValue smallest_singular_value(const TileView<T>& r);

}  // namespace tessera::detail
