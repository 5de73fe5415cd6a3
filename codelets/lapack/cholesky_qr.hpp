// The QR of a panel from products and triangular solves alone: Cholesky QR twice, then reconstruction.
// See Yamamoto, Nakatsukasa, Yanagisawa and Fukaya, Electron. Trans. Numer. Anal. 44 (2015).
#pragma once

#include <vector>

#include "codelets/blas/herk.hpp"
#include "codelets/lapack/potrf.hpp"
#include "codelets/lapack/reconstruct.hpp"

namespace tessera::detail {

// At least the lower triangle of Aᴴ A.
template <class Worker, Scalar T>
Block<T> gram_matrix(Worker& worker, Block<T> a) {
  const Block<T> gram = scratch_block<T>(worker, a.cols, a.cols);
  // Only cuBLAS's general product splits long sums, without which a small result leaves most of a GPU idle.
  if (std::same_as<Worker, gpu::Worker> && a.cols <= 512) {
    gemm(worker, 1, adjoint(a), a, 0, gram);
  } else {
    herk(worker, 1, adjoint(a), 0, gram);
  }
  return gram;
}

// Whether ‖G − I‖ ≤ 1/2 in the Frobenius norm, from the lower triangle. A NaN makes it false.
template <class Worker, Scalar T>
bool is_near_identity(Worker& worker, Block<const T> gram) {
  double squares = 0;
  for (const ColumnSummary& column :
       column_summaries(worker, gram, Band::lower(), SquaredDistanceFromIdentity<T>{gram}))
    squares += 2 * column.sum;
  return squares <= 0.25;
}

// Leaves what geqrt would, or returns false and leaves garbage. The solves keep A = Q R to rounding whatever
// the first R is worth, and the second pass is accurate if the first came anywhere near. That is checked, so
// nothing rests on an estimate of the condition number; it holds up to about 1 / √ε.
template <class Worker, Scalar T>
bool try_cholesky_qr(Worker& worker, Block<T> a, Block<T> t) {
  const Index n = a.cols;
  const Block<T> first = gram_matrix(worker, a);
  if (potrf(worker, first) != 0) return false;
  trsm(worker, Side::right, adjoint(lower<Input<T>>(first)), a);
  const Block<T> second = gram_matrix(worker, a);
  if (!is_near_identity(worker, Input<T>(second)) || potrf(worker, second) != 0) return false;

  assign_block(worker, 0, first, Band::strictly_upper());
  assign_block(worker, 0, second, Band::strictly_upper());
  const Block<T> r = scratch_block<T>(worker, n, n);
  gemm(worker, 1, adjoint(second), adjoint(first), 0, r);
  trsm(worker, Side::right, adjoint(lower<Input<T>>(second)), square(a));
  reconstruct_square(worker, square(a), r, t);

  if (a.rows > n) {
    // One solve finishes the second pass and the reconstruction.
    gemm(worker, 1, r, adjoint(second), 0, first);
    trsm(worker, Side::right, upper<Input<T>>(first), part(a, n, 0, a.rows - n, n));
  } else if (!is_complex<T>) {
    // The last reflector only changes a sign, and LAPACK leaves it out.
    const Block<T> last = part(a, n - 1, n - 1, 1, 1);
    add_block(worker, -1, last, 0, last);
    assign_block(worker, 0, part(t, 0, n - 1, n, 1));
  }
  return true;
}

}  // namespace tessera::detail
