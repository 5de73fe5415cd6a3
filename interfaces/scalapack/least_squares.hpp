// p?geqrf and p?gels. Their arguments are ScaLAPACK's, without `info`.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "interfaces/scalapack/call.hpp"
#include "tessera/arithmetic.hpp"
#include "tessera/qr.hpp"

namespace tessera::scalapack {

template <Scalar T>
void geqrf(const Call& call, In m, In n, T* a_data, In ia, In ja, Desc desca, T* tau, T* work, In lwork) {
  const Operand<T> a{{{*m, 1}, {*n, 2}, *ia, *ja, *desca, 6}, a_data};
  call.serve({factoring_effort(a, 4), {a}, {}, {{work, {*lwork, 9}, [&] { return geqrf_work(a); }}}}, [&] {
    const Qr<T> factors(a.load());
    a.store(factors.packed());
    a.across().for_each_held(a.offset().col, std::ssize(factors.tau()),
                             [&](std::size_t k, Index local) { tau[local] = factors.tau()[k]; });
    return 0;
  });
}

// Neither of these asks for the rank: ScaLAPACK solves with whatever R it finds.
template <Scalar T>
void store_least_squares(const Qr<T>& factors, const Operand<T>& b) {
  Matrix<T> rotated = b.load();
  factors.apply_q(Side::left, Op::adjoint, rotated);
  Matrix<T> x = rotated.block({}, factors.packed().cols(), rotated.cols());
  solve_triangular(Side::left, Triangle::upper, Diagonal::stored, Op::none, factors.r(), x);
  // Hosts take the residual's norm from the rows below X.
  rotated.set_block({}, x);
  b.store(rotated);
}

template <Scalar T>
void store_least_norm(const Qr<T>& factors, const Operand<T>& b) {
  Matrix<T> y = b.load(factors.packed().cols(), b.cols.value);
  solve_triangular(Side::left, Triangle::upper, Diagonal::stored, Op::adjoint, factors.r(), y);
  Matrix<T> x(y.context(), factors.packed().rows(), y.cols());
  x.set_block({}, y);
  factors.apply_q(Side::left, Op::none, x);
  b.store(x);
}

// The LQ factors of a wide A are the adjoint of the QR factors of Aᴴ.
template <Scalar T>
void gels(const Call& call, Text trans, In m, In n, In nrhs, T* a_data, In ia, In ja, Desc desca, T* b_data,
          In ib, In jb, Desc descb, T* work, In lwork) {
  const bool tall = *m >= *n;
  const Operand<T> a{{{*m, 2}, {*n, 3}, *ia, *ja, *desca, 8}, a_data};
  const Operand<T> b{{tall ? a.rows : a.cols, {*nrhs, 4}, *ib, *jb, *descb, 12}, b_data};
  const Letter op(trans, 1, is_complex<T> ? "NC" : "NT");
  call.serve(
      {factoring_effort(a, 4), {a, b}, {op}, {{work, {*lwork, 14}, [&] { return gels_work(a, b); }}}}, [&] {
        Matrix<T> matrix = a.load();
        if (*nrhs == 0 || norm(Norm::max, matrix) == 0) {
          b.store(Matrix<T>(matrix.context(), b.rows.value, *nrhs));
          return 0;
        }
        if (!tall) matrix = adjoint_of(matrix);
        const Qr<T> factors(std::move(matrix));
        const std::optional<Matrix<T>> lq = tall ? std::nullopt : std::optional(adjoint_of(factors.packed()));
        tall == (op.op() == Op::none) ? store_least_squares(factors, b) : store_least_norm(factors, b);
        a.store(lq ? *lq : factors.packed());
        return 0;
      });
}

}  // namespace tessera::scalapack
