// p?potrf, p?potrs, p?posv, p?getrf, p?getrs and p?gesv. Their arguments are ScaLAPACK's, without `info`.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "interfaces/scalapack/call.hpp"
#include "tessera/cholesky.hpp"
#include "tessera/lu.hpp"

namespace tessera::scalapack {

// Only estimates of the condition number need A's norm.
inline constexpr double unknown_norm = 0;

// Up to orders of some thousands, ScaLAPACK's LU mostly waits for its pivots.
inline constexpr double lu_slowness = 6.5;

// Of a call that takes this share of A's entries, and solves for B after so much other work, in multiples of
// n³.
template <Scalar T>
Effort solve_effort(const Operand<T>& a, double share, const Operand<T>& b, double factoring = 0) {
  return effort_in<T>(a.rows.value, a.entries() * (factoring * a.rows.value + b.cols.value),
                      (factoring > 0 ? 2 : 1) * share * a.entries() + 2 * b.entries());
}

// ScaLAPACK solves with whatever factors it has.
template <Scalar T, class Factors, class... How>
Matrix<T> solution(Factors&& factors, const Operand<T>& b, How... how) {
  factors.set_safeguards(Safeguards::off);
  Matrix<T> x = b.load();
  factors.solve(x, how...);
  return x;
}

// Where A is not positive definite, it gets the factor of the leading block that is, and B stays as it was.
template <Scalar T>
int factor_positive_definite(const Operand<T>& a, Triangle triangle, const Operand<T>* b = nullptr) {
  for (Index info = 0;;) {
    const Index order = info == 0 ? a.rows.value : info - 1;
    try {
      Cholesky<T> factors(a.load(order, order, triangle), triangle);
      if (b != nullptr && info == 0) b->store(solution(factors, *b));
      a.store(factors.packed(), triangle);
      return static_cast<int>(info);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_positive_definite) throw;
      info = error.index().value_or(1);
    }
  }
}

template <Scalar T>
void potrf(const Call& call, Text uplo, In n, T* a_data, In ia, In ja, Desc desca) {
  const Operand<T> a{{{*n, 2}, {*n, 2}, *ia, *ja, *desca, 6}, a_data};
  const Letter part(uplo, 1, "LU");
  call.serve({cubic_effort<T>(*n, 1.0 / 6, 1), {a}, {part}},
             [&] { return factor_positive_definite(a, part.triangle()); });
}

template <Scalar T>
void potrs(const Call& call, Text uplo, In n, In nrhs, T* a_data, In ia, In ja, Desc desca, T* b_data, In ib,
           In jb, Desc descb) {
  const Operand<T> a{{{*n, 2}, {*n, 2}, *ia, *ja, *desca, 7}, a_data};
  const Operand<T> b{{{*n, 2}, {*nrhs, 3}, *ib, *jb, *descb, 11}, b_data};
  const Letter part(uplo, 1, "LU");
  call.serve({solve_effort(a, 0.5, b), {a, b}, {part}}, [&] {
    b.store(solution(Cholesky<T>::from_factor(a.load(part.triangle()), part.triangle(), unknown_norm), b));
    return 0;
  });
}

template <Scalar T>
void posv(const Call& call, Text uplo, In n, In nrhs, T* a_data, In ia, In ja, Desc desca, T* b_data, In ib,
          In jb, Desc descb) {
  const Operand<T> a{{{*n, 2}, {*n, 2}, *ia, *ja, *desca, 7}, a_data};
  const Operand<T> b{{{*n, 2}, {*nrhs, 3}, *ib, *jb, *descb, 11}, b_data};
  const Letter part(uplo, 1, "LU");
  call.serve({solve_effort(a, 0.5, b, 1.0 / 6), {a, b}, {part}},
             [&] { return factor_positive_definite(a, part.triangle(), &b); });
}

// Each process has the pivots of its own rows, as rows of the whole matrix that A is a part of.
inline void store_pivots(const std::vector<Index>& pivots, const Submatrix& a, int* ipiv) {
  const Index first = a.offset().row;
  a.down().for_each_held(first, std::ssize(pivots), [&](std::size_t k, Index local) {
    ipiv[local] = static_cast<int>(first + pivots[k]);
  });
}

inline std::vector<Index> load_pivots(const Submatrix& a, const int* ipiv) {
  const Index first = a.offset().row;
  std::vector<Index> pivots(static_cast<std::size_t>(a.rows.value));
  a.down().for_each_held(first, a.rows.value,
                         [&](std::size_t k, Index local) { pivots[k] = ipiv[local] - first; });
  MPI_Allreduce(MPI_IN_PLACE, pivots.data(), a.rows.value, MPI_INT64_T, MPI_MAX, a.grid().communicator());
  return pivots;
}

// Nothing if a pivot is out of range.
template <Scalar T>
std::optional<Lu<T>> load_lu(const Operand<T>& a, const int* ipiv) {
  std::vector<Index> pivots = load_pivots(a, ipiv);
  if (std::ranges::any_of(pivots, [&](Index row) { return row < 1 || row > a.rows.value; }))
    return std::nullopt;
  return Lu<T>::from_factors(a.load(), std::move(pivots), unknown_norm);
}

// Where A is singular, it gets its factors all the same, and B stays as it was.
template <Scalar T>
int factor_general(const Operand<T>& a, int* ipiv, const Operand<T>* b = nullptr) {
  Lu<T> factors(a.load(), Scaling::none, Safeguards::off);
  if (b != nullptr && !factors.zero_pivot()) b->store(solution(factors, *b));
  a.store(factors.packed());
  store_pivots(factors.pivots(), a, ipiv);
  return static_cast<int>(factors.zero_pivot().value_or(0));
}

template <Scalar T>
void getrf(const Call& call, In m, In n, T* a_data, In ia, In ja, Desc desca, int* ipiv) {
  const Operand<T> a{{{*m, 1}, {*n, 2}, *ia, *ja, *desca, 6}, a_data};
  call.serve({factoring_effort(a, lu_slowness), {a}}, [&] { return factor_general(a, ipiv); });
}

template <Scalar T>
void getrs(const Call& call, Text trans, In n, In nrhs, T* a_data, In ia, In ja, Desc desca, In ipiv,
           T* b_data, In ib, In jb, Desc descb) {
  const Operand<T> a{{{*n, 2}, {*n, 2}, *ia, *ja, *desca, 7}, a_data};
  const Operand<T> b{{{*n, 2}, {*nrhs, 3}, *ib, *jb, *descb, 12}, b_data};
  const Letter op(trans, 1, "NTC");
  call.serve({solve_effort(a, 1, b), {a, b}, {op}}, [&] {
    if (*nrhs == 0) return 0;
    std::optional<Lu<T>> factors = load_lu(a, ipiv);
    if (!factors) return -8;
    b.store(solution(*factors, b, op.op()));
    return 0;
  });
}

template <Scalar T>
void gesv(const Call& call, In n, In nrhs, T* a_data, In ia, In ja, Desc desca, int* ipiv, T* b_data, In ib,
          In jb, Desc descb) {
  const Operand<T> a{{{*n, 1}, {*n, 1}, *ia, *ja, *desca, 6}, a_data};
  const Operand<T> b{{{*n, 1}, {*nrhs, 2}, *ib, *jb, *descb, 11}, b_data};
  call.serve({solve_effort(a, 1, b, lu_slowness / 3), {a, b}}, [&] { return factor_general(a, ipiv, &b); });
}

}  // namespace tessera::scalapack
