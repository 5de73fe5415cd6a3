// The generalized eigenproblems, under the names of the real routines: p?sygst, p?syngst and p?sygvx. Their
// types are A x = w B x, A B x = w x and B A x = w x.
#pragma once

#include <optional>
#include <utility>

#include "interfaces/scalapack/eigenvalues.hpp"

namespace tessera::scalapack {

inline int illegal_type(In ibtype) { return *ibtype < 1 || *ibtype > 3 ? 1 : 0; }

// What turns the stored factor into L, or into Lᴴ.
inline Op op_for_lower(Triangle stored, Op op) {
  return (stored == Triangle::lower) == (op == Op::none) ? Op::none : Op::adjoint;
}

// L⁻¹ A L⁻ᴴ for the first type, and Lᴴ A L for the others.
template <Scalar T>
Matrix<T> standard_form(int type, Triangle triangle, Matrix<T> a, const Matrix<T>& factor) {
  const auto apply = type == 1 ? solve_triangular<T> : multiply_triangular<T>;
  const auto [left, right] = type == 1 ? std::pair(Op::none, Op::adjoint) : std::pair(Op::adjoint, Op::none);
  symmetrize(a, triangle);
  apply(Side::left, triangle, Diagonal::stored, op_for_lower(triangle, left), factor, a);
  apply(Side::right, triangle, Diagonal::stored, op_for_lower(triangle, right), factor, a);
  symmetrize(a, triangle);
  return a;
}

// Only p?syngst has workspace.
template <Scalar T>
void sygst(const Call& call, In ibtype, Text uplo, In n, T* a_data, In ia, In ja, Desc desca, T* b_data,
           In ib, In jb, Desc descb, Real<T>* scale, T* work, In lwork) {
  const Operand<T> a{{{*n, 3}, {*n, 3}, *ia, *ja, *desca, 7}, a_data};
  const Operand<T> b{{{*n, 3}, {*n, 3}, *ib, *jb, *descb, 11}, b_data};
  const Letter part(uplo, 2, "LU");
  Arguments arguments{
      cubic_effort<T>(*n, 0.5, 1.5, Gains::on_gpus), {a, b}, {part}, {}, illegal_type(ibtype)};
  if (lwork != nullptr) arguments.workspaces.emplace_back(work, Numbered{*lwork, 14});
  call.serve(arguments, [&] {
    const Matrix<T> factor = b.load(part.triangle());
    a.store(standard_form(*ibtype, part.triangle(), a.load(part.triangle()), factor), part.triangle());
    *scale = 1;
    return 0;
  });
}

template <Scalar T>
Eigensystem<T> pencil_pairs(const EigenCall<T>& eigen, int type, Selection which, const Cholesky<T>& b) {
  const Triangle triangle = b.triangle();
  if (type == 1) return eigen.solve(eigen.a.load(triangle), which, b);
  Eigensystem<T> pairs =
      eigen.solve(standard_form(type, triangle, eigen.a.load(triangle), b.packed()), which);
  if (!eigen.z) return pairs;
  const auto apply = type == 2 ? solve_triangular<T> : multiply_triangular<T>;
  apply(Side::left, triangle, Diagonal::stored, op_for_lower(triangle, type == 2 ? Op::adjoint : Op::none),
        b.packed(), pairs.vectors);
  return pairs;
}

template <Scalar T>
void sygvx(const Call& call, In ibtype, Text jobz, Text letter, Text uplo, In n, T* a, In ia, In ja,
           Desc desca, T* b_data, In ib, In jb, Desc descb, const Real<T>* vl, const Real<T>* vu, In il,
           In iu, const Real<T>* /*abstol*/, int* m, int* nz, Real<T>* w, const Real<T>* /*orfac*/, T* z,
           In iz, In jz, Desc descz, T* work, In lwork, Real<T>* rwork, In lrwork, int* iwork, In liwork,
           int* ifail, int* iclustr, Real<T>* gap) {
  constexpr int indefinite_b = 16;
  const EigenCall<T> eigen({jobz, 2, "VN"}, {uplo, 4, "LU"}, {{{*n, 5}, {*n, 5}, *ia, *ja, *desca, 9}, a}, w,
                           z, iz, jz, descz, 26);
  const Operand<T> b{{{*n, 5}, {*n, 5}, *ib, *jb, *descb, 13}, b_data};
  const Range<Real<T>> range{{letter, 3, "AVI"}, vl, vu, il, iu, 14};
  Arguments arguments =
      eigen.arguments(range, eigen_workspaces(28, work, lwork, rwork, lrwork, iwork, liwork));
  arguments.matrices.push_back(b);
  if (illegal_type(ibtype) != 0) arguments.illegal = 1;
  call.serve(arguments, [&] {
    const Triangle triangle = eigen.part.triangle();
    eigen.clear_lists(ifail, iclustr, gap);
    std::optional<Cholesky<T>> factors;
    try {
      factors.emplace(b.load(triangle), triangle);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_positive_definite) throw;
      *ifail = static_cast<int>(error.index().value_or(1));
      return indefinite_b;
    }
    const int info =
        eigen.store([&] { return pencil_pairs(eigen, *ibtype, range.selection(*n), *factors); }, m, nz);
    b.store(factors->packed(), triangle);
    return info;
  });
}

}  // namespace tessera::scalapack
