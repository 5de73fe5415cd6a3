// A x = λ B x as an ordinary eigenproblem. With a diagonal S that equilibrates B, and S B S = L Lᴴ, it has
// the values of C = L⁻¹ S A S L⁻ᴴ.
#pragma once

#include "algorithms/scaling.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
struct ReducedPencil {
  TileView<T> l;
  Exponents scaling;
  int exponent;
};

// Reads the lower triangles, which are finite. Leaves C / 2^exponent in that of A, and L in that of B.
template <Scalar T>
ReducedPencil<T> reduce_pencil(const TileView<T>& a, const TileView<T>& b);

// V = S L⁻ᴴ V, which turns the vectors of C into those of the pencil.
template <Scalar T>
void recover_vectors(const ReducedPencil<T>& pencil, const TileView<T>& v);

}  // namespace tessera::detail
