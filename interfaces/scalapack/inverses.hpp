// p?trtri, p?potri and p?getri. Their arguments are ScaLAPACK's, without `info`.
#pragma once

#include <optional>

#include "interfaces/scalapack/linear_systems.hpp"

namespace tessera::scalapack {

// Counted from 1, or 0 if there is none.
template <Scalar T>
int first_zero_on_diagonal(const Matrix<T>& a) {
  const std::vector<T> diagonal = a.diagonal();
  const auto zero = std::ranges::find(diagonal, T{0});
  return zero == diagonal.end() ? 0 : static_cast<int>(zero - diagonal.begin() + 1);
}

template <Scalar T>
void trtri(const Call& call, Text uplo, Text diag, In n, T* a_data, In ia, In ja, Desc desca) {
  const Operand<T> a{{{*n, 3}, {*n, 3}, *ia, *ja, *desca, 7}, a_data};
  const Letter part(uplo, 1, "LU");
  const Letter unit(diag, 2, "NU");
  call.serve({cubic_effort<T>(*n, 1.0 / 6, 1), {a}, {part, unit}}, [&] {
    const Matrix<T> matrix = a.load(part.triangle());
    if (const int zero = unit.diagonal() == Diagonal::unit ? 0 : first_zero_on_diagonal(matrix)) return zero;
    Matrix<T> inverse(matrix.context(), *n, *n);
    inverse.add_to_diagonal(T{1});
    solve_triangular(Side::left, part.triangle(), unit.diagonal(), Op::none, matrix, inverse);
    if (unit.diagonal() == Diagonal::stored) {
      a.store(inverse, part.triangle());
    } else if (*n > 0) {
      // The host may keep something else on the diagonal.
      const int below = part.triangle() == Triangle::lower ? 1 : 0;
      a.from(below, 1 - below).store(inverse.block({below, 1 - below}, *n - 1, *n - 1), part.triangle());
    }
    return 0;
  });
}

template <Scalar T>
void potri(const Call& call, Text uplo, In n, T* a_data, In ia, In ja, Desc desca) {
  const Operand<T> a{{{*n, 2}, {*n, 2}, *ia, *ja, *desca, 6}, a_data};
  const Letter part(uplo, 1, "LU");
  call.serve({cubic_effort<T>(*n, 1.0 / 3, 1), {a}, {part}}, [&] {
    Matrix<T> factor = a.load(part.triangle());
    if (const int zero = first_zero_on_diagonal(factor)) return zero;
    Cholesky<T> factors = Cholesky<T>::from_factor(std::move(factor), part.triangle(), unknown_norm);
    factors.set_safeguards(Safeguards::off);
    a.store(factors.inverse(), part.triangle());
    return 0;
  });
}

template <Scalar T>
void getri(const Call& call, In n, T* a_data, In ia, In ja, Desc desca, In ipiv, T* work, In lwork,
           int* iwork, In liwork) {
  const Operand<T> a{{{*n, 1}, {*n, 1}, *ia, *ja, *desca, 5}, a_data};
  call.serve({cubic_effort<T>(*n, 2.0 / 3, 2), {a}, {}, {{work, {*lwork, 8}}, {iwork, {*liwork, 10}}}}, [&] {
    std::optional<Lu<T>> factors = load_lu(a, ipiv);
    if (!factors) return -6;
    if (const std::optional<Index> zero = factors->zero_pivot()) return static_cast<int>(*zero);
    factors->set_safeguards(Safeguards::off);
    a.store(factors->inverse());
    return 0;
  });
}

}  // namespace tessera::scalapack
