#include "tests/support/dense.hpp"

#include <cblas.h>
#include <lapacke.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace tessera::test {
namespace {

int rows_of(const Dense& a) { return static_cast<int>(a.rows()); }
int cols_of(const Dense& a) { return static_cast<int>(a.cols()); }
int leading_dimension(const Dense& a) { return std::max(rows_of(a), 1); }

std::vector<int> factor_with_lapack(Dense& a) {
  std::vector<int> pivots(a.rows());
  LAPACKE_zgetrf(LAPACK_COL_MAJOR, rows_of(a), cols_of(a), a.data(), leading_dimension(a), pivots.data());
  return pivots;
}

}  // namespace

Dense::Dense(Index rows, Index cols, const std::function<Value(Index, Index)>& entry)
    : rows_(rows), cols_(cols) {
  values_.reserve(rows * cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) values_.push_back(entry(i, j));
  }
}

Dense operator*(const Dense& a, const Dense& b) {
  Dense c(a.rows(), b.cols());
  const Dense::Value one = 1;
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, rows_of(c), cols_of(c), cols_of(a), &one, a.data(),
              leading_dimension(a), b.data(), leading_dimension(b), &one, c.data(), leading_dimension(c));
  return c;
}

Dense operator*(Dense::Value alpha, const Dense& a) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return alpha * a(i, j); }};
}

Dense operator+(const Dense& a, const Dense& b) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) + b(i, j); }};
}

Dense operator-(const Dense& a, const Dense& b) { return a + -1.0 * b; }

Dense with_op(Op op, const Dense& a) {
  if (op == Op::none) return a;
  return {a.cols(), a.rows(),
          [&](Index i, Index j) { return op == Op::adjoint ? std::conj(a(j, i)) : a(j, i); }};
}

Dense identity(Index n) {
  return {n, n, [](Index i, Index j) { return i == j ? 1 : 0; }};
}

Dense rows_permuted(const Dense& a, const std::vector<Index>& permutation) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return a(permutation.at(i), j); }};
}

Dense triangle_of(const Dense& a, Triangle triangle, Dense::Value elsewhere) {
  return {a.rows(), a.cols(), [&](Index i, Index j) {
            const bool inside = triangle == Triangle::lower ? i >= j : i <= j;
            return inside ? a(i, j) : elsewhere;
          }};
}

double norm(Norm kind, const Dense& a) {
  constexpr std::array letters{'M', '1', 'I', 'F'};
  std::vector<double> work(a.rows());
  return LAPACKE_zlange_work(LAPACK_COL_MAJOR, letters.at(static_cast<int>(kind)), rows_of(a), cols_of(a),
                             a.data(), leading_dimension(a), work.data());
}

Dense inverse(Dense a) {
  const std::vector<int> pivots = factor_with_lapack(a);
  LAPACKE_zgetri(LAPACK_COL_MAJOR, rows_of(a), a.data(), leading_dimension(a), pivots.data());
  return a;
}

LogDet<Dense::Value> log_det(Dense a) {
  const std::vector<int> pivots = factor_with_lapack(a);
  LogDet<Dense::Value> result;
  for (Index i = 0; i < a.rows(); ++i) {
    result.sign *= (pivots[i] == i + 1 ? 1.0 : -1.0) * a(i, i) / std::abs(a(i, i));
    result.log_abs += std::log(std::abs(a(i, i)));
  }
  return result;
}

Dense random(Index rows, Index cols, bool complex, unsigned seed) {
  std::mt19937 engine(seed);
  const auto next = [&] { return static_cast<double>(engine() % 2049) / 1024 - 1; };
  return {rows, cols, [&](Index, Index) { return Dense::Value{next(), complex ? next() : 0}; }};
}

double scaled_residual(const Dense& residual, double scale, double unit_roundoff) {
  const double size = norm(Norm::one, residual);
  return size == 0 ? 0
                   : size / scale /
                         (static_cast<double>(std::max(residual.rows(), residual.cols())) * unit_roundoff);
}

}  // namespace tessera::test
