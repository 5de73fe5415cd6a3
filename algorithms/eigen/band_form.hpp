// The first stage: from a whole matrix to a band with `width` diagonals beside the main one, by QR panels.
// The band stays in the matrix, and the reflectors take the place of the zeros.
#pragma once

#include <utility>

#include "algorithms/qr/qr.hpp"

namespace tessera::detail {

// Qᴴ A Q, in the lower triangle. Q leaves the first `width` rows alone.
template <Scalar T>
Reflectors<T> reduce_hermitian_to_band(const TileView<T>& a, Index width);

// Qᴴ A P with a real diagonal, for an A that is not wider than tall. Returns Q, and P, which leaves the first
// `width` rows alone.
template <Scalar T>
std::pair<Reflectors<T>, Reflectors<T>> reduce_to_upper_band(const TileView<T>& a, Index width);

}  // namespace tessera::detail
