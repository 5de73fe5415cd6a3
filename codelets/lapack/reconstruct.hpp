// Householder reconstruction: from A = Q R with an explicit Q to the reflectors that geqrf would have left.
// See Ballard, Demmel, Grigori, Jacquelin, Knight and Nguyen, J. Parallel Distrib. Comput. 85 (2015).
#pragma once

#include <vector>

#include "codelets/blas/trsm.hpp"
#include "codelets/lapack/reflector_entries.hpp"
#include "codelets/lapack/shifted_lu.hpp"

namespace tessera::detail {

// `head` are the first tiles of Q, with at least as many rows as columns, and become those of the packed
// factors. R has a real diagonal, and gives way to the triangle U that turns the other tiles of Q into V = Q
// U⁻¹.
template <Scalar T>
void reconstruct(Priority priority, const std::vector<Tile<T>>& head, const Tile<T>& r, const Tile<T>& t);

// The same for the leading square of Q. With Q + S = V U, the factors are T = U S V⁻ᴴ and −S R.
template <class Worker, Scalar T>
void reconstruct_square(Worker& worker, Block<T> q, Block<T> r, Block<T> t) {
  const Block<T> shifts = shifted_lu(worker, q);
  assign_block(worker, 0, t, Band::strictly_lower());
  scale_rows(worker, shifts, transpose(q), transpose(t), Band::lower());
  trsm(worker, Side::right, adjoint(unit_lower<Input<T>>(q)), t);

  const Block<T> signed_r = scratch_block<T>(worker, r.rows, r.cols);
  scale_rows(worker, shifts, r, signed_r, Band::upper());
  copy_block(worker, q, r, Band::upper());
  add_block(worker, -1, signed_r, 0, q, Band::upper());
}

}  // namespace tessera::detail
