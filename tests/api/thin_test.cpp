// Few columns beside large tiles, for which a GPU has kernels of its own.
#include <gtest/gtest.h>

#include <cmath>

#include "tessera/arithmetic.hpp"
#include "tessera/qr.hpp"
#include "tessera/solve.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class FewColumns : public testing::Test {};
TYPED_TEST_SUITE(FewColumns, Scalars);

template <Scalar T>
void check_thin_solves(Index n, Index side, Triangle triangle, Diagonal diagonal) {
  const Dense noise = random<T>(n, n);
  const Dense meant = triangle_of(Dense(n, n,
                                        [&](Index i, Index j) {
                                          if (i != j) return noise(i, j) / 256.;
                                          return diagonal == Diagonal::unit ? 1. : 2. + noise(i, j);
                                        }),
                                  triangle);
  Dense stored = triangle_of(meant, triangle, not_a_number);
  for (Index k = 0; k < n && diagonal == Diagonal::unit; ++k) stored(k, k) = not_a_number;
  const Matrix<T> a = stored.on<T>(context(), side);
  for (Index columns = 1; const Op op : {Op::none, Op::transpose, Op::adjoint}) {
    const Dense seen = with_op(op, meant);
    const Dense b = random<T>(n, columns, 2);
    const Dense c = random<T>(columns + 1, n, 3);
    Matrix<T> x = b.on<T>(context(), side);
    Matrix<T> y = c.on<T>(context(), side);
    solve_triangular(Side::left, triangle, diagonal, op, a, x);
    solve_triangular(Side::right, triangle, diagonal, op, a, y);
    EXPECT_LT(norm(Norm::max, seen * Dense(x) - b), 50 * epsilon<T>) << n << ' ' << columns;
    EXPECT_LT(norm(Norm::max, Dense(y) * seen - c), 50 * epsilon<T>) << n << ' ' << columns;
    ++columns;
  }
}

TYPED_TEST(FewColumns, AreSolvedWithAnyTriangle) {
  check_thin_solves<TypeParam>(450, 200, Triangle::lower, Diagonal::unit);
  check_thin_solves<TypeParam>(256, 256, Triangle::upper, Diagonal::stored);
  if (device() == Device::cpu) return;
  check_thin_solves<TypeParam>(2077, 1024, Triangle::lower, Diagonal::stored);
  check_thin_solves<TypeParam>(1025, 1024, Triangle::upper, Diagonal::unit);
}

TYPED_TEST(FewColumns, OfVeryManyRowsAreOrthogonalized) {
  using T = TypeParam;
  const Dense a = random<T>(device() == Device::gpu ? 70'001 : 2'001, 75);
  const Qr<T> factors = qr(a.on<T>(context(), 16384));
  const Dense q = factors.thin_q();
  EXPECT_LT(norm(Norm::frobenius, q * Dense(factors.r()) - a), 20 * epsilon<T> * norm(Norm::frobenius, a));
  EXPECT_LT(norm(Norm::max, with_op(Op::adjoint, q) * q - identity(75)), 100 * epsilon<T>);
}

// A residual that is orthogonal to the columns leaves the fit as it is.
TYPED_TEST(FewColumns, AreFittedByAVeryTallMatrix) {
  using T = TypeParam;
  const Index half = device() == Device::gpu ? 100'003 : 5'003;
  const Dense noise = random<T>(half, 6);
  const Dense a(2 * half, 5, [&](Index i, Index j) { return noise(i / 2, j) * std::exp2(3 * j); });
  const Dense x(5, 1, [](Index i, Index) { return std::exp2(-3 * i); });
  const Dense b =
      a * x + Dense(2 * half, 1, [&](Index i, Index) { return noise(i / 2, 5) * (i % 2 == 0 ? 1. : -1.); });
  const Context by_default(MPI_COMM_WORLD, {.device = device(), .transport = transport()});
  const Dense found = least_squares(a.on<T>(by_default), b.on<T>(by_default));
  for (Index i = 0; i < 5; ++i) EXPECT_LT(std::abs(found(i, 0) / x(i, 0) - 1.), 20 * epsilon<T>);

  const Dense wide = with_op(Op::adjoint, a);
  Matrix<T> least = (wide * (a * x)).on<T>(by_default);
  const DenseSolve report = solve(wide.on<T>(by_default), least);
  EXPECT_LT(norm(Norm::max, Dense(least) - a * x) / norm(Norm::max, a * x),
            std::min(report.error_bound, 1000 * epsilon<T>));
}

}  // namespace
}  // namespace tessera::test
