// The polar decomposition, through the triangle of A = Q R: if R = U H, then A = (Q U) H.
// The matrices here are normalized, and share one tile size.
#pragma once

#include "algorithms/qr/qr.hpp"

namespace tessera::detail {

template <Scalar T>
struct TriangularForm {
  Reflectors<T> q;
  TileView<T> r;  // square, with zeros below the diagonal
};

// For an A that is not wide, whose entries Q takes over. If it is upper triangular already, Q is the
// identity.
template <Scalar T>
TriangularForm<T> triangular_form(const TileView<T>& a);

struct PolarReport {
  int iterations = 0;
  double norm = 0;  // Frobenius
  double rcond = 1;
  double perturbation = 0;
};

// Sets U. If R is singular to working precision, U is that of R + E, with ‖E‖ ≈ perturbation · ‖R‖.
template <Scalar T>
PolarReport orthonormal_factor(const TileView<T>& r, double perturbation, const TileView<T>& u);

// Sets both triangles of H to the Hermitian part of Uᴴ R.
template <Scalar T>
void hermitian_factor(const TileView<T>& r, const TileView<T>& u, const TileView<T>& h);

}  // namespace tessera::detail
