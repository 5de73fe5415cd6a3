#pragma once

#include "algorithms/structured/displacement.hpp"

namespace tessera::detail {

// Z₁ T − T Z₋₁ = G Bᵀ, where Zₛ shifts down and has s in its top right corner. Fourier transforms diagonalize
// both shifts, which turns T into a Cauchy-like matrix.
template <Scalar T>
struct CircularDisplacement {
  Index rank = 0;
  Index interleaved = 1;      // T's rows and columns are reordered as a FftMapping's entries are
  std::vector<T> generators;  // [G B], column-major
};

// For a matrix with no column cut, and with a stride and a row cut only where its structure has them.
template <Scalar T>
CircularDisplacement<T> circular_displacement(Graph& graph, const Displacement<T>& a);

}  // namespace tessera::detail
