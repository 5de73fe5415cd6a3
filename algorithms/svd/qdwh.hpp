// The QR-based dynamically weighted Halley iteration.
// See Nakatsukasa, Bai and Gygi, SIAM J. Matrix Anal. Appl. 31 (2010).
#pragma once

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Overwrites a square X by its polar factor, and returns the number of iterations. The singular values are
// expected between `least` and 1; others cost more iterations, and too many throw `no_convergence`.
template <Scalar T>
int iterate_qdwh(const TileView<T>& x, double least);

}  // namespace tessera::detail
