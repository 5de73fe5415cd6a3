// The Cholesky factor of a matrix that has changed by k columns, in O(k n²). The old factor stays as it is.
#pragma once

#include "codelets/lapack/rotate_factor.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// That of L Lᴴ ± V Vᴴ, in the lower triangle of a new matrix. A downdate that fails throws
// `not_positive_definite`, or leaves a NaN on the diagonal.
template <Scalar T>
TileView<T> modified_factor(Change change, const TileView<T>& l, const TileView<T>& v);

// The new rows of the factor of [L Lᴴ, B; Bᴴ, C]. They overwrite B, as its adjoint, and C's lower triangle.
template <Scalar T>
void factor_border(const TileView<T>& l, const TileView<T>& b, const TileView<T>& c);

}  // namespace tessera::detail
