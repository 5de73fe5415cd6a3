#pragma once

#include "algorithms/structured/displacement.hpp"

namespace tessera::detail {

// [G B] with Z₁ T − T Z₋₁ = G Bᵀ, where Zₛ shifts down and has s in its top right corner. Fourier transforms
// diagonalize both shifts, which turns T into a Cauchy-like matrix. T's rows and columns are taken channel by
// channel, as a FftMapping takes interleaved vectors.
//
// For a matrix with no column cut, and with a stride and a row cut only where its structure has them.
template <Scalar T>
Scattered<T> circular_generators(const Displacement<T>& a);

}  // namespace tessera::detail
