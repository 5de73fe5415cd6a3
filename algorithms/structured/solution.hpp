#pragma once

#include "algorithms/structured/grading.hpp"
#include "tessera/structured.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// X = 2^rows · Y · 2^−shifts, which may be out of range.
template <Scalar T>
struct ScaledSolution {
  Exponents rows;
  TileView<T> y;
  Exponents shifts;
};

template <Scalar T>
struct StructuredSolution {
  StructuredSolve report;
  ScaledSolution<T> x;  // unspecified if the matrix is singular
};

// A⁻¹ B, by a structured method or the best of them. B is finite, and in the largest tiles. Waits.
template <Scalar T>
StructuredSolution<T> structured_solve(const Balancings<T>& a, const TileView<T>& b,
                                       const StructuredOptions& options);

}  // namespace tessera::detail
