// The PBLAS of level 3: p?gemm, p?symm, p?hemm, p?syrk, p?herk, p?trsm and p?trmm.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "interfaces/scalapack/call.hpp"

namespace tessera::scalapack {

// The PBLAS also take a descriptor of type 2, which gives the first block a size of its own. One that stays
// of that type is left to them.
inline Descriptor plain_descriptor(Desc given) {
  constexpr int with_first_block = 2;
  if (given->type != with_first_block) return *given;
  const auto* const d = reinterpret_cast<const int*>(given);
  return {
      d[4] == d[6] && d[5] == d[7] ? 1 : with_first_block, d[1], d[2], d[3], d[6], d[7], d[8], d[9], d[10]};
}

// The one that is rows × cols after `op`. The positions are never reported.
template <Scalar T>
Operand<T> factor_of(Op op, int rows, int cols, T* data, In row, In col, Desc descriptor) {
  if (op != Op::none) std::swap(rows, cols);
  return {{{rows, 1}, {cols, 1}, *row, *col, plain_descriptor(descriptor), 4}, data};
}

// With a factor of 0 it is not read.
template <Scalar T>
Matrix<T> load_sum(const Operand<T>& c, T beta, std::optional<Triangle> triangle = {}) {
  return beta == T{0} ? Matrix<T>(c.grid().context(), c.rows.value, c.cols.value) : c.load(triangle);
}

// This share of the product of an m × k and a k × n matrix. An alpha of 0 leaves no work.
template <Scalar T>
Effort product_effort(T alpha, int m, int n, int k, double share, double entries,
                      Gains gains = Gains::anywhere) {
  Effort effort = effort_in<T>(std::min({m, n, k}), alpha == T{0} ? 0 : share * m * n * k, entries, gains);
  effort.extent = std::max({m, n, k});
  return effort;
}

template <Scalar T>
double copies_of_sum(T beta) {
  return beta == T{0} ? 1 : 2;
}

template <Scalar T>
void gemm(const Call& call, Text transa, Text transb, In m, In n, In k, const T* alpha, T* a_data, In ia,
          In ja, Desc desca, T* b_data, In ib, In jb, Desc descb, const T* beta, T* c_data, In ic, In jc,
          Desc descc) {
  const Letter of_a(transa, 1, "NTC");
  const Letter of_b(transb, 2, "NTC");
  const Operand<T> a = factor_of(of_a.op(), *m, *k, a_data, ia, ja, desca);
  const Operand<T> b = factor_of(of_b.op(), *k, *n, b_data, ib, jb, descb);
  const Operand<T> c = factor_of(Op::none, *m, *n, c_data, ic, jc, descc);
  const double entries = a.entries() + b.entries() + copies_of_sum(*beta) * c.entries();
  call.serve_product({product_effort(*alpha, *m, *n, *k, 1, entries), {a, b, c}, {of_a, of_b}}, [&] {
    const Matrix<T> left = a.load();
    const Matrix<T> right = b.load();
    Matrix<T> sum = load_sum(c, *beta);
    multiply(*alpha, of_a.op(), left, of_b.op(), right, *beta, sum);
    c.store(sum);
  });
}

template <Scalar T, Symmetry symmetry>
void symm(const Call& call, Text side, Text uplo, In m, In n, const T* alpha, T* a_data, In ia, In ja,
          Desc desca, T* b_data, In ib, In jb, Desc descb, const T* beta, T* c_data, In ic, In jc,
          Desc descc) {
  const Letter from(side, 1, "LR");
  const Letter part(uplo, 2, "LU");
  const bool left = from.side() == Side::left;
  const int k = left ? *m : *n;
  const Operand<T> a = factor_of(Op::none, k, k, a_data, ia, ja, desca);
  const Operand<T> b = factor_of(Op::none, *m, *n, b_data, ib, jb, descb);
  const Operand<T> c = factor_of(Op::none, *m, *n, c_data, ic, jc, descc);
  const double entries = a.entries() / 2 + b.entries() + copies_of_sum(*beta) * c.entries();
  call.serve_product({product_effort(*alpha, *m, *n, k, 1, entries), {a, b, c}, {from, part}}, [&] {
    Matrix<T> whole = a.load(part.triangle());
    symmetrize(whole, part.triangle(), symmetry);
    const Matrix<T> other = b.load();
    Matrix<T> sum = load_sum(c, *beta);
    multiply(*alpha, Op::none, left ? whole : other, Op::none, left ? other : whole, *beta, sum);
    c.store(sum);
  });
}

// With real factors it is p?herk, and with complex ones the symmetric update, which takes a whole product
// here.
template <Scalar T, class Factor>
void syrk(const Call& call, Text uplo, Text trans, In n, In k, const Factor* alpha, T* a_data, In ia, In ja,
          Desc desca, const Factor* beta, T* c_data, In ic, In jc, Desc descc) {
  constexpr std::string_view complex_letters = is_complex<Factor> ? "NT" : "NC";
  const Letter part(uplo, 1, "LU");
  const Letter of_a(trans, 2, is_complex<T> ? complex_letters : "NTC");
  const Operand<T> a = factor_of(of_a.op(), *n, *k, a_data, ia, ja, desca);
  const Operand<T> c = factor_of(Op::none, *n, *n, c_data, ic, jc, descc);
  const Effort effort =
      product_effort<T>(*alpha, *n, *n, *k, 0.5, a.entries() + copies_of_sum(*beta) * c.entries() / 2,
                        is_complex<Factor> ? Gains::on_gpus : Gains::anywhere);
  call.serve_product({effort, {a, c}, {part, of_a}}, [&] {
    const Matrix<T> factor = a.load();
    Matrix<T> sum = load_sum<T>(c, *beta, part.triangle());
    if constexpr (is_complex<Factor>) {
      multiply(*alpha, of_a.op(), factor, of_a.op() == Op::none ? Op::transpose : Op::none, factor, *beta,
               sum);
    } else {
      hermitian_update(*alpha, of_a.op(), factor, *beta, part.triangle(), sum);
    }
    c.store(sum, part.triangle());
  });
}

// `apply` is solve_triangular for p?trsm, and multiply_triangular for p?trmm.
template <Scalar T, auto apply>
void triangular(const Call& call, Text side, Text uplo, Text trans, Text diag, In m, In n, const T* alpha,
                T* a_data, In ia, In ja, Desc desca, T* b_data, In ib, In jb, Desc descb) {
  const Letter from(side, 1, "LR");
  const Letter part(uplo, 2, "LU");
  const Letter of_a(trans, 3, "NTC");
  const Letter unit(diag, 4, "NU");
  const int k = from.side() == Side::left ? *m : *n;
  const Operand<T> a = factor_of(Op::none, k, k, a_data, ia, ja, desca);
  const Operand<T> b = factor_of(Op::none, *m, *n, b_data, ib, jb, descb);
  const Effort effort = product_effort(*alpha, *m, *n, k, 0.5, a.entries() / 2 + 2 * b.entries());
  call.serve_product({effort, {a, b}, {from, part, of_a, unit}}, [&] {
    const Matrix<T> triangle = a.load(part.triangle());
    Matrix<T> x = b.load();
    if (*alpha != T{1}) scale_columns(std::vector<T>(static_cast<std::size_t>(*n), *alpha), x);
    apply(from.side(), part.triangle(), unit.diagonal(), of_a.op(), triangle, x);
    b.store(x);
  });
}

}  // namespace tessera::scalapack
