// Plain matrices on the host, against which results are checked. Nothing here uses Tessera's arithmetic.
#pragma once

#include <complex>
#include <functional>
#include <limits>
#include <vector>

#include "tessera/matrix.hpp"

namespace tessera::test {

// In complex double whatever the precision under test, which every precision converts to exactly.
class Dense {
 public:
  using Value = std::complex<double>;

  Dense(
      Index rows, Index cols,
      const std::function<Value(Index, Index)>& entry = [](Index, Index) { return 0; });

  template <Scalar T>
  Dense(const Matrix<T>& matrix) : rows_(matrix.rows()), cols_(matrix.cols()) {  // NOLINT(*-explicit-*)
    const std::vector<T> values = matrix.gather();
    values_.assign(values.begin(), values.end());
  }

  // Rounds to T.
  template <Scalar T>
  [[nodiscard]] Matrix<T> on(const Context& context, Index tile = 0) const {
    Matrix<T> matrix(context, rows_, cols_, tile);
    matrix.fill([&](Index i, Index j) { return as<T>((*this)(i, j)); });
    return matrix;
  }

  template <Scalar T>
  static T as(Value value) {
    if constexpr (is_complex<T>) {
      return static_cast<T>(value);
    } else {
      return static_cast<T>(value.real());
    }
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  Value operator()(Index i, Index j) const { return values_[i + j * rows_]; }
  Value& operator()(Index i, Index j) { return values_[i + j * rows_]; }
  [[nodiscard]] const Value* data() const { return values_.data(); }
  [[nodiscard]] Value* data() { return values_.data(); }
  friend bool operator==(const Dense&, const Dense&) = default;

 private:
  Index rows_;
  Index cols_;
  std::vector<Value> values_;
};

Dense operator*(const Dense& a, const Dense& b);
Dense operator*(Dense::Value alpha, const Dense& a);
Dense operator+(const Dense& a, const Dense& b);
Dense operator-(const Dense& a, const Dense& b);
Dense with_op(Op op, const Dense& a);
Dense identity(Index n);
Dense rows_permuted(const Dense& a, const std::vector<Index>& permutation);

// The named triangle of `a`, and `elsewhere` in the other.
Dense triangle_of(const Dense& a, Triangle triangle, Dense::Value elsewhere = 0);

// From LAPACK.
double norm(Norm kind, const Dense& a);
Dense inverse(Dense a);
LogDet<Dense::Value> log_det(Dense a);

// Parts are multiples of 2⁻¹⁰ in [−1, 1], so that every precision holds them exactly.
Dense random(Index rows, Index cols, bool complex, unsigned seed);

template <Scalar T>
Dense random(Index rows, Index cols, unsigned seed = 1) {
  return random(rows, cols, is_complex<T>, seed);
}

template <Scalar T>
Dense positive_definite(Index n) {
  const Dense a = random<T>(n, n);
  return a + with_op(Op::adjoint, a) + static_cast<double>(3 * n) * identity(n);
}

template <Scalar T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// LAPACK's own tests accept ‖residual‖₁ / (n ε scale) below this.
inline constexpr double lapack_bound = 30;

double scaled_residual(const Dense& residual, double scale, double unit_roundoff);

template <Scalar T>
double scaled_residual(const Dense& residual, double scale) {
  return scaled_residual(residual, scale, epsilon<T> / 2);
}

// For A X = B.
template <Scalar T>
double solve_residual(const Dense& a, const Dense& x, const Dense& b) {
  return scaled_residual<T>(b - a * x, norm(Norm::one, a) * norm(Norm::one, x));
}

}  // namespace tessera::test
