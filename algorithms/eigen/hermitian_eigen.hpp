// A = V diag(w) Vᴴ. These read the lower triangle of a whole matrix, whose entries are finite and of any
// scale, and overwrite all of it. Every rank gets w, in ascending order. A value beyond the precision's range
// is infinite.
#pragma once

#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
std::vector<Real<T>> hermitian_values(const TileView<T>& a);

// V is a whole matrix with the tiles of A. Its columns have any phase.
template <Scalar T>
std::vector<Real<T>> hermitian_vectors(const TileView<T>& a, const TileView<T>& v);

}  // namespace tessera::detail
