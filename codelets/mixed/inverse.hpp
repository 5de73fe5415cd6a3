#pragma once

#include "codelets/mixed/precisions.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The inverse, in double precision, of a triangle that is held in single. It lives where the triangle does.
template <Scalar T>
Tile<T> inverse_in_double(Priority priority, const Triangular<Tile<Single<T>>>& a);

}  // namespace tessera::detail
