#include <gtest/gtest.h>

#include <utility>

#include "tests/qr/checks.hpp"

namespace tessera::test {
namespace {

template <class T>
class LeastSquaresOf : public testing::Test {};
TYPED_TEST_SUITE(LeastSquaresOf, Scalars);

Dense lapack_solution(Dense a, const Dense& b) {
  const Index rows = std::max(a.rows(), a.cols());
  Dense x(rows, b.cols(), [&](Index i, Index j) { return i < b.rows() ? b(i, j) : 0; });
  LAPACKE_zgels(LAPACK_COL_MAJOR, 'N', static_cast<int>(a.rows()), static_cast<int>(a.cols()),
                static_cast<int>(b.cols()), a.data(), static_cast<int>(a.rows()), x.data(),
                static_cast<int>(rows));
  return leading(x, a.cols(), b.cols());
}

double relative_error(const Dense& x, const Dense& expected) {
  return norm(Norm::max, x - expected) / norm(Norm::max, expected);
}

template <Scalar T>
Matrix<T> solution(const Context& context, const Dense& a, const Dense& b) {
  return least_squares(a.on<T>(context), b.on<T>(context, 21));
}

TYPED_TEST(LeastSquaresOf, AgreesWithLapackForTallAndWideMatrices) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const auto& [m, n] : {std::pair{1, 1}, {70, 33}, {33, 70}, {520, 5}, {5, 520}}) {
      const Dense a = random<T>(m, n);
      const Dense b = random<T>(m, n == 33 ? 18 : 1, 2);
      EXPECT_LT(relative_error(solution<T>(context, a, b), lapack_solution(a, b)), 100 * epsilon<T>)
          << m << " x " << n;
    }
  });
}

TYPED_TEST(LeastSquaresOf, SolvesSquareSystemsAndEstimatesTheirCondition) {
  using T = TypeParam;
  const Dense a = random<T>(35, 35);
  const Dense b = random<T>(35, 3, 2);
  for (const Scaling scaling : {Scaling::none, Scaling::equilibrate}) {
    const Qr<T> factors = qr(a.on<T>(context()), scaling);
    for (const Op op : {Op::none, Op::adjoint}) {
      Matrix<T> x = b.on<T>(context());
      factors.solve(x, op);
      EXPECT_LT(solve_residual<T>(with_op(op, a), x, b), lapack_bound);
    }
    const Dense r = factors.r();
    const Dense squares = adjoint_of(r) * r;
    const Dense unit(35, 35, [&](Index i, Index j) { return r(i, j) / std::sqrt(squares(j, j)); });
    const double rcond = 1 / (norm(Norm::one, unit) * norm(Norm::one, inverse(unit)));
    EXPECT_GT(factors.rcond(), 0.99 * rcond);
    EXPECT_LT(factors.rcond(), 3 * rcond);
  }
}

TYPED_TEST(LeastSquaresOf, NamesADependentColumnOrRow) {
  using T = TypeParam;
  Dense sum = random<T>(90, 40);
  for (Index i = 0; i < 90; ++i) sum(i, 21) = sum(i, 3) - 2.0 * sum(i, 17);
  const Dense constant(3000, 2, [](Index, Index j) { return j == 0 ? 0.1 : 0.7; });
  for (Index i = 0; i < 90; ++i) sum(i, 30) = 0;
  for (const auto& [a, index] : {std::pair{sum, 22}, {constant, 2}, {Dense(5, 3), 1}}) {
    const Dense b = random<T>(a.rows(), 1);
    const Index size = a.rows() / 3;
    const auto solve = [&](const Dense& matrix) {
      static_cast<void>(
          least_squares(matrix.on<T>(context(), size), leading(b, matrix.rows(), 1).on<T>(context())));
    };
    EXPECT_TRUE(fails_with([&] { solve(a); }, ErrorKind::singular, index, "column"));
    EXPECT_TRUE(fails_with([&] { solve(adjoint_of(a)); }, ErrorKind::singular, index, "row"));
  }
}

TEST(LeastSquares, FindsDummyVariablesThatAddUpToTheIntercept) {
  const Dense a(3000, 4, [](Index i, Index j) { return j == 0 || i % 3 == j - 1; });
  for (const Index size : {100, 3000}) EXPECT_EQ(qr(a.on<double>(context(), size)).dependent_column(), 4);
}

TEST(LeastSquares, FindsDependenceThatTheDiagonalHides) {
  const Dense a(70, 60, [](Index i, Index j) { return i < j ? -1 : static_cast<int>(i == j); });
  // The inverse of k columns, scaled to length 1, has the norm 1.35 · 2^(k − 1).
  EXPECT_EQ(qr(a.on<double>(context())).dependent_column(), 49);
}

TEST(LeastSquares, NamesTheFirstDependentColumnThoughALaterOneIsPlainer) {
  Dense a = random<double>(40, 12);
  for (Index i = 0; i < a.rows(); ++i) {
    a(i, 5) = a(i, 2) + 1e-6 * a(i, 6);
    a(i, 9) = 0;
  }
  for (const Index size : {3, 5, 40}) EXPECT_EQ(qr(a.on<double>(context(), size)).dependent_column(), 7);
}

TEST(LeastSquares, SolvesIllConditionedProblemsOfFullRank) {
  const Dense a = with_condition<double>(100, 40, 1e12);
  const Dense b = a * random<double>(40, 1);
  EXPECT_LT(solve_residual<double>(a, solution<double>(context(), a, b), b), lapack_bound);
}

TEST(LeastSquares, IsBlindToScale) {
  for (const auto& [m, n] : {std::pair{40, 20}, {20, 40}}) {
    const Dense a = random<double>(m, n);
    const Dense b = random<double>(m, 2, 2);
    for (const double scale : {1e300, 1e-300, 0x1p-1030}) {
      EXPECT_LT(relative_error(solution<double>(context(), scale * a, scale * b), lapack_solution(a, b)),
                1e-11);
    }
    EXPECT_TRUE(
        fails_with([&] { solution<double>(context(), 1e-200 * a, 1e200 * b); }, ErrorKind::overflow, 1));
  }
}

TEST(LeastSquares, TakesEmptyMatrices) {
  EXPECT_EQ(Dense(solution<double>(context(), Dense(0, 3), Dense(0, 2))), Dense(3, 2));
  EXPECT_EQ(Dense(solution<double>(context(), Dense(3, 0), Dense(3, 2))), Dense(0, 2));
  EXPECT_EQ(Dense(solution<double>(context(), identity(3), Dense(3, 0))), Dense(3, 0));
}

}  // namespace
}  // namespace tessera::test
