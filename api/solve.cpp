#include "tessera/solve.hpp"

#include <limits>

#include "tessera/error.hpp"
#include "tessera/lu.hpp"

namespace tessera {

template <Scalar T>
DenseSolve solve(const Matrix<T>& a, Matrix<T>& b, Method /*method*/) {
  const double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const Lu<T> factors(a.clone(), Scaling::equilibrate);
  const double rcond = factors.rcond();
  if (rcond < epsilon) throw Error(ErrorKind::singular, "the matrix is singular to working precision");
  factors.solve(b);
  return {Method::lu, rcond, epsilon / rcond, epsilon};
}

template <Scalar T>
DenseLogDet<T> log_det(const Matrix<T>& a, Method /*method*/) {
  const double epsilon = std::numeric_limits<Real<T>>::epsilon();
  const Lu<T> factors(a.clone(), Scaling::equilibrate);
  const double rcond = factors.rcond();
  return {factors.log_det(), Method::lu, rcond, epsilon / rcond, rcond < epsilon};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TESSERA_INSTANTIATE_SOLVE(T)                               \
  template DenseSolve solve(const Matrix<T>&, Matrix<T>&, Method); \
  template DenseLogDet<T> log_det(const Matrix<T>&, Method)
// NOLINTEND(bugprone-macro-parentheses)

TESSERA_INSTANTIATE_SOLVE(float);
TESSERA_INSTANTIATE_SOLVE(double);
TESSERA_INSTANTIATE_SOLVE(std::complex<float>);
TESSERA_INSTANTIATE_SOLVE(std::complex<double>);

}  // namespace tessera
