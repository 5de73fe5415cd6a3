// Keeps a solve within the range of its precision, and reports a solution that lies outside it.
#pragma once

#include "algorithms/norms/scaling.hpp"

namespace tessera::detail {

// A power of two for each column of 2^rows · B, for a solve with a matrix of this norm. Mostly none is
// needed, and the list is empty. It also checks that B is finite.
template <Scalar T>
Exponents right_side_shifts(const Exponents& rows, const TileView<T>& b, double norm);

// Y = 2^rows · Y · 2^−shifts. Throws `overflow` if it is too large, or so small that it loses half its
// digits. Returns the relative error that underflow adds.
template <Scalar T>
double unscale_solution(const Exponents& rows, const TileView<T>& y, const Exponents& shifts);

}  // namespace tessera::detail
