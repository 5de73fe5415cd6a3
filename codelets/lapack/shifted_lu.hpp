// A + S = L U without pivoting, where the diagonal S moves each pivot away from zero by 1 as it comes up. For
// the top of a matrix with orthonormal columns, this is as stable as partial pivoting.
#pragma once

#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/add.hpp"

namespace tessera::detail {

inline constexpr int shifted_lu_step = 32;

// These give the first `shifted_lu_step` columns of L, rows of U and shifts, and leave A as it is.
namespace cpu {
template <Scalar T>
void eliminate_shifted(Worker& worker, Block<T> a, Block<T> lu, T* shifts);
}

namespace gpu {
template <Scalar T>
void eliminate_shifted(Worker& worker, Block<T> a, Block<T> lu, T* shifts);
}

// In place, for a square block that is seen as it is stored. Returns the diagonal of S as a row.
template <class Worker, Scalar T>
Block<T> shifted_lu(Worker& worker, Block<T> lu) {
  const Index n = lu.rows;
  const Block<T> shifts = scratch_block<T>(worker, 1, n);
  const Block<T> a = scratch_block<T>(worker, n, n);
  copy_block(worker, lu, a);
  for (Index k = 0; k < n; k += shifted_lu_step) {
    eliminate_shifted(worker, part(a, k, k, n - k, n - k), part(lu, k, k, n - k, n - k), shifts.data() + k);
    const Index next = k + shifted_lu_step;
    if (const Index rest = n - next; rest > 0) {
      gemm(worker, -1, part(lu, next, k, rest, shifted_lu_step), part(lu, k, next, shifted_lu_step, rest), 1,
           part(a, next, next, rest, rest));
    }
  }
  return shifts;
}

}  // namespace tessera::detail
