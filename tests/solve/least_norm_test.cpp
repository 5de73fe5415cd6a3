// Solves by the SVD, with matrices of any rank.
#include <gtest/gtest.h>

#include <cmath>

#include "tessera/solve.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class LeastNorm : public testing::Test {};
TYPED_TEST_SUITE(LeastNorm, Scalars);

// For a tall matrix of full rank.
Dense pseudoinverse(const Dense& a) { return inverse(with_op(Op::adjoint, a) * a) * with_op(Op::adjoint, a); }

TYPED_TEST(LeastNorm, IsWhatThePseudoinverseGives) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const auto& [m, n, rank] :
         {std::tuple<Index, Index, Index>{70, 30, 9}, {30, 70, 9}, {40, 40, 17}, {50, 6, 6}}) {
      const Dense left = random<T>(m, rank);
      const Dense right = random<T>(n, rank, 2) + (n == rank ? 3 * identity(n) : Dense(n, rank));
      const Dense b = random<T>(m, 3, 3);
      const Dense exact = with_op(Op::adjoint, pseudoinverse(right)) * pseudoinverse(left) * b;
      const Matrix<T> a = (left * with_op(Op::adjoint, right)).on<T>(context);
      Matrix<T> x = b.on<T>(context, 7);
      const SvdSolve result = solve_by_svd(a, x);
      EXPECT_EQ(result.rank, rank);
      EXPECT_EQ(std::ssize(result.singular_values), std::min(m, n));
      EXPECT_LT(norm(Norm::max, Dense(x) - exact) / norm(Norm::max, exact),
                std::min(result.error_bound, 500 * epsilon<T>));

      Matrix<T> same = b.on<T>(context, 7);
      EXPECT_EQ(solve(a, same, Method::svd).method, Method::svd);
      EXPECT_LT(norm(Norm::max, Dense(same) - exact), 500 * epsilon<T>);
    }
  });
}

TYPED_TEST(LeastNorm, DropsWhatLiesBelowTheCutoffAtAnyScale) {
  using T = TypeParam;
  const double extreme = std::exp2(std::numeric_limits<Real<T>>::max_exponent - 10);
  for (const double scale : {1.0, extreme, 1 / extreme}) {
    const Dense a(4, 3, [&](Index i, Index j) { return i == j ? scale * std::exp2(-4 * i) : 0; });
    Matrix<T> x = Dense(4, 1, [&](Index, Index) { return scale; }).on<T>(context());
    const SvdSolve result = solve_by_svd(a.on<T>(context()), x, 0.01);
    EXPECT_EQ(result.rank, 2);
    EXPECT_NEAR(result.rcond, 1 / 16.0, 10 * epsilon<T>);
    EXPECT_NEAR(result.singular_values[0] / scale, 1, 10 * epsilon<T>);
    EXPECT_LT(
        norm(Norm::max, Dense(x) - Dense(3, 1, [](Index i, Index) { return i < 2 ? std::exp2(4 * i) : 0; })),
        1000 * epsilon<T>);
  }
}

TEST(LeastNormSolve, HasAnAnswerOrACauseForEveryMatrix) {
  for (const Index m : {0, 5}) {
    Matrix<double> x = random<double>(m, 2).on<double>(context());
    EXPECT_EQ(solve_by_svd(Matrix<double>(context(), m, 4), x).rank, 0);
    EXPECT_EQ(Dense(x), Dense(4, 2));
  }
  const Matrix<double> ones = Dense(5, 2, [](Index, Index) { return 1; }).on<double>(context());
  const Dense given = 1e300 * random<double>(5, 1);
  Matrix<double> b = given.on<double>(context());
  EXPECT_TRUE(fails_with([&] { solve(ones, b); }, ErrorKind::singular, 2, "--method svd"));
  for (const double cutoff : {-1.0, 1.0, not_a_number})
    EXPECT_TRUE(
        fails_with([&] { solve_by_svd(ones, b, cutoff); }, ErrorKind::invalid_argument, {}, "cutoff"));
  EXPECT_TRUE(fails_with([&] { solve_by_svd((1e-300 * identity(5)).on<double>(context()), b); },
                         ErrorKind::overflow, 1));
  EXPECT_TRUE(fails_with([&] { return log_det(identity(2).on<double>(context()), Method::svd); },
                         ErrorKind::invalid_argument, {}, "for solves"));
  EXPECT_EQ(Dense(b), given);
}

}  // namespace
}  // namespace tessera::test
