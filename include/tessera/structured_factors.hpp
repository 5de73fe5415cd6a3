// One elimination of a structured matrix, kept for many uses.
#pragma once

#include <memory>
#include <vector>

#include "tessera/structured.hpp"

namespace tessera {

namespace detail {
template <Scalar T>
struct StructuredFactorsState;
}  // namespace detail

/// Holds the generators of the inverse, in O(r n) memory. Copies share it.
template <Scalar T>
class StructuredFactors {
 public:
  /// Eliminates by the options' method, and always checks the result. A singular matrix is no error until it
  /// is used.
  explicit StructuredFactors(const Structured<T>& a, const StructuredOptions& options = {});

  /// These two are not collective.
  [[nodiscard]] const Structured<T>& matrix() const { return matrix_; }
  [[nodiscard]] StructuredLogDet<T> log_det() const;

  /// As `solve(a, b)`, in O(r n log n) a column.
  StructuredSolve solve(Matrix<T>& b) const;

  /// The diagonal of A⁻¹, on every rank.
  [[nodiscard]] std::vector<T> inverse_diagonal() const;

  /// tr(A⁻¹ S), which is the derivative of log det A in the direction S. It is fast for an S that is
  /// Toeplitz, in blocks of the size of A's. For any other it takes n solves, as both do where A needs
  /// pivoting.
  [[nodiscard]] T trace_of_solution(const Structured<T>& s) const;

  /// X = L X and X = L⁻¹ X, where A = L Lᴴ is Cholesky's factorization. They repeat the elimination, and
  /// store no L. They throw `invalid_argument` unless A is Hermitian and Toeplitz, in blocks or not, and
  /// `not_positive_definite`.
  void multiply_by_lower(Matrix<T>& x) const;
  void solve_with_lower(Matrix<T>& x) const;

 private:
  Structured<T> matrix_;
  std::shared_ptr<const detail::StructuredFactorsState<T>> state_;
};

template <Scalar T>
[[nodiscard]] StructuredFactors<T> factorize(const Structured<T>& a, const StructuredOptions& options = {}) {
  return StructuredFactors<T>(a, options);
}

}  // namespace tessera
