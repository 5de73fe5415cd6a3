#include "tessera/cholesky.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/reference/matrices.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class CholeskyOf : public testing::Test {};
TYPED_TEST_SUITE(CholeskyOf, Scalars);

template <Scalar T>
void check_cholesky(const Context& context, Index n, Triangle triangle) {
  SCOPED_TRACE(n);
  const Dense a = positive_definite<T>(n);
  const Cholesky<T> factors = cholesky(triangle_of(a, triangle, not_a_number).on<T>(context), triangle);
  EXPECT_LT(scaled_residual<T>(Dense(factors.lower()) * factors.upper() - a, norm(Norm::one, a)),
            lapack_bound);
  EXPECT_NEAR(factors.log_det().log_abs, log_det(a).log_abs,
              10 * static_cast<double>(n) * epsilon<T> * (1 + std::log1p(n)));

  const Dense b = random<T>(n, 21, 2);
  Matrix<T> x = b.on<T>(context);
  factors.solve(x);
  EXPECT_LT(solve_residual<T>(a, x, b), lapack_bound);
}

TYPED_TEST(CholeskyOf, FactorsAndSolvesAtAnySize) {
  on_every_grid([](const Context& context) {
    for (const Index n : {0, 1, 7, 16, 33, 85}) {
      for (const Triangle triangle : {Triangle::lower, Triangle::upper})
        check_cholesky<TypeParam>(context, n, triangle);
    }
  });
}

TYPED_TEST(CholeskyOf, InvertsAndEstimatesTheCondition) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense g = random<T>(50, 50);
    const Dense a = (g * with_op(Op::adjoint, g) + 0.125 * identity(50)).on<T>(context);
    const double rcond = 1 / (norm(Norm::one, a) * norm(Norm::one, inverse(a)));
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      const Cholesky<T> factors = cholesky(a.on<T>(context), triangle);
      const Dense x = factors.inverse();
      EXPECT_LT(solve_residual<T>(a, x, identity(50)), lapack_bound);
      EXPECT_EQ(x, with_op(Op::adjoint, x));
      EXPECT_GT(factors.rcond(), 0.99 * rcond);
      EXPECT_LT(factors.rcond(), 3 * rcond);
    }
  });
}

TYPED_TEST(CholeskyOf, NamesTheFirstMinorThatIsNotPositive) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    Dense a = minij(100);
    a(69, 69) -= 1;
    a(90, 90) = -5;
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      for (const Index size : {16, 23, 100}) {
        EXPECT_TRUE(fails_with([&] { Cholesky<T>(a.on<T>(context, size), triangle); },
                               ErrorKind::not_positive_definite, 70));
      }
    }
    EXPECT_EQ(cholesky(minij(100).on<T>(context)).log_det().log_abs, 0);
  });
}

TEST(Cholesky, TakesTheDiagonalAsRealAndLeavesTheOtherTriangle) {
  using T = std::complex<double>;
  const Dense a = triangle_of(minij(40) + T{0, 3} * identity(40), Triangle::lower, 7);
  const Dense ones(40, 40, [](Index, Index) { return 1; });
  EXPECT_EQ(Dense(cholesky(a.on<T>(context()), Triangle::lower).packed()),
            triangle_of(ones, Triangle::lower, 7));
}

TEST(Cholesky, ReportsANaNBeforeAnythingElse) {
  on_every_grid([](const Context& context) {
    Dense a = minij(60);
    a(0, 0) = -1;
    a(20, 55) = not_a_number;
    EXPECT_TRUE(fails_with([&] { Cholesky(a.on<double>(context), Triangle::upper); },
                           ErrorKind::invalid_input, 21, "row 21, column 56"));
  });
}

TEST(Cholesky, EquilibratesAGradedMatrix) {
  const Dense scaling(
      40, 40, [](Index i, Index j) { return i == j ? std::ldexp(1.0, static_cast<int>(i * 20) - 390) : 0; });
  const Dense core = positive_definite<double>(40);
  const Cholesky<double> factors =
      cholesky((scaling * core * scaling).on<double>(context()), Triangle::lower, Scaling::equilibrate);
  EXPECT_NEAR(factors.log_det().log_abs, log_det(core).log_abs, 1e-11);
  EXPECT_GT(factors.rcond(), 0.1);
  EXPECT_LT(solve_residual<double>(core, scaling * factors.inverse() * scaling, identity(40)), lapack_bound);

  const Dense b = random<double>(40, 3);
  Matrix<double> x = (scaling * b).on<double>(context());
  factors.solve(x);
  EXPECT_LT(solve_residual<double>(core, scaling * x, b), lapack_bound);
}

TEST(Cholesky, AdoptsACallersFactor) {
  const Dense ones(40, 40, [](Index, Index) { return 1; });
  const Dense a = minij(40);
  const auto factors =
      Cholesky<double>::from_factor(ones.on<double>(context()), Triangle::upper, norm(Norm::one, a));
  Matrix<double> x = a.on<double>(context(), 9);
  factors.solve(x);
  EXPECT_EQ(Dense(x), identity(40));
  EXPECT_NEAR(factors.rcond(), 1 / (4 * norm(Norm::one, a)), 1e-4);
}

}  // namespace
}  // namespace tessera::test
