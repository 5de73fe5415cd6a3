// Householder QR of any view. That of an adjoint view is the LQ factorization, stored as LAPACK's gelqf does.
#pragma once

#include <vector>

#include "algorithms/qr/block_reflector.hpp"

namespace tessera::detail {

// Q = H₁ H₂ ⋯, with a block reflector for each panel. A panel lies within one column of tiles.
template <Scalar T>
struct Reflectors {
  TileView<T> packed;      // V lies below the diagonal
  std::vector<Tile<T>> t;  // of each panel in turn, and as wide as it
};

// A = Q R, in place. Blank tiles cost nothing until they fill in.
template <Scalar T>
Reflectors<T> factor_qr(const TileView<T>& a);

// From what LAPACK's geqrf leaves.
template <Scalar T>
Reflectors<T> adopt_reflectors(const TileView<T>& packed, const std::vector<T>& tau);

// Waits for the panels.
template <Scalar T>
std::vector<T> load_tau(const Reflectors<T>& q);

// C = op(Q) C or C op(Q), where op is `none` or `adjoint`. That side of C is tiled like the rows of `packed`.
template <Scalar T>
void apply_q(Side side, Op op, const Reflectors<T>& q, const TileView<T>& c, Sums sums = Sums::fast);

// Overwrites C with as many columns of Q as it has.
template <Scalar T>
void form_q(const Reflectors<T>& q, const TileView<T>& c, Sums sums = Sums::fast);

}  // namespace tessera::detail
