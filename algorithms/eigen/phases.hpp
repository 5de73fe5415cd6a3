// The sign, or phase, of eigenvectors and singular vectors.
#pragma once

#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Makes each column's leading entry real and positive: the first whose magnitude is at least 3/π of the
// largest. Returns the factors that it multiplied the columns by.
template <Scalar T>
std::vector<T> normalize_phases(const TileView<T>& v);

// A = A diag(factors)
template <Scalar T>
void scale_columns(const std::vector<T>& factors, const TileView<T>& a);

}  // namespace tessera::detail
