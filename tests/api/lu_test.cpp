#include "tessera/lu.hpp"

#include <gtest/gtest.h>
#include <lapacke.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "tests/reference/matrices.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class LuOf : public testing::Test {};
TYPED_TEST_SUITE(LuOf, Scalars);

template <Scalar T>
double factor_residual(const Lu<T>& factors, const Dense& a) {
  return scaled_residual<T>(
      Dense(factors.lower()) * factors.upper() - rows_permuted(a, factors.permutation()), norm(Norm::one, a));
}

TYPED_TEST(LuOf, FactorsAnyShapeWithBoundedMultipliers) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const auto& [m, n] : {std::pair{0, 0},
                               {0, 5},
                               {1, 1},
                               {7, 7},
                               {33, 33},
                               {85, 85},
                               {90, 37},
                               {37, 90},
                               {70, 1},
                               {32, 48}}) {
      SCOPED_TRACE(testing::Message() << m << " x " << n);
      const Dense a = random<T>(m, n);
      for (const Safeguards safeguards : {Safeguards::on, Safeguards::off}) {
        const Lu<T> factors = lu(a.on<T>(context), Scaling::none, safeguards);
        EXPECT_LT(factor_residual(factors, a), lapack_bound);
        // Complex pivots are chosen by |re| + |im|.
        const double of_partial_pivoting = is_complex<T> ? std::numbers::sqrt2 : 1;
        const bool by_tournament = safeguards == Safeguards::on && context.grid().rows > 1;
        EXPECT_LE(norm(Norm::max, factors.lower()), by_tournament ? 3 : of_partial_pivoting);
      }
    }
  });
}

TEST(Lu, ChoosesLapacksPivots) {
  on_every_grid([](const Context& context) {
    const Matrix<double> a = random<double>(100, 100).on<double>(context);
    std::vector<double> packed = a.gather();
    std::vector<int> pivots(100);
    LAPACKE_dgetrf(LAPACK_COL_MAJOR, 100, 100, packed.data(), 100, pivots.data());
    const std::vector<Index> expected(pivots.begin(), pivots.end());
    EXPECT_EQ(lu(a.clone(), Scaling::none, Safeguards::off).pivots(), expected);
    EXPECT_EQ(lu(a.clone()).pivots() == expected, context.grid().rows == 1);

    Matrix<double> adopted(context, 100, 100);
    adopted.set({}, column_major(packed.data(), 100, 100));
    EXPECT_LT(factor_residual(Lu<double>::from_factors(std::move(adopted), expected, 1), a), lapack_bound);
  });
}

TYPED_TEST(LuOf, SolvesWithEveryOp) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense a = random<T>(53, 53);
    for (const Scaling scaling : {Scaling::none, Scaling::equilibrate}) {
      const Lu<T> factors = lu(a.on<T>(context), scaling);
      for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
        const Dense b = random<T>(53, scaling == Scaling::none ? 70 : 1, 2);
        Matrix<T> x = b.on<T>(context, op == Op::transpose ? 21 : tile);
        factors.solve(x, op);
        EXPECT_LT(solve_residual<T>(with_op(op, a), x, b), lapack_bound);
      }
    }
  });
}

TYPED_TEST(LuOf, GivesDeterminantInverseAndCondition) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense a = random<T>(53, 53);
    const Lu<T> factors = lu(a.on<T>(context));
    const double rcond = 1 / (norm(Norm::one, a) * norm(Norm::one, inverse(a)));
    const auto [sign, log_abs] = factors.log_det();
    EXPECT_NEAR(log_abs, log_det(a).log_abs, 10 * epsilon<T> / rcond);
    EXPECT_LT(std::abs(Dense::Value(sign) - log_det(a).sign), 10 * epsilon<T> / rcond);
    EXPECT_LT(solve_residual<T>(a, factors.inverse(), identity(53)), lapack_bound);
    EXPECT_GT(factors.rcond(), 0.99 * rcond);
    EXPECT_LT(factors.rcond(), 3 * rcond);
  });
}

TEST(Lu, MatchesClosedFormDeterminants) {
  on_every_grid([](const Context& context) {
    // |i − j| has a zero diagonal, and the determinant (−1)ⁿ⁻¹ (n − 1) 2ⁿ⁻².
    for (const Index n : {70, 71}) {
      const Dense distance(n, n, [](Index i, Index j) { return std::abs(i - j); });
      const auto [sign, log_abs] = lu(distance.on<double>(context)).log_det();
      EXPECT_EQ(sign, n % 2 == 0 ? -1 : 1);
      EXPECT_NEAR(log_abs, std::log(n - 1) + static_cast<double>(n - 2) * std::numbers::ln2, 1e-11);
    }
    const auto [sign, log_abs] = lu(Matrix<double>(context, 0, 0)).log_det();
    EXPECT_EQ(sign, 1);
    EXPECT_EQ(log_abs, 0);
  });
}

TEST(Lu, KeepsDeterminantsInRange) {
  const Dense extremes = by_rows({{1e200, 0, 0, 0}, {0, 1e200, 0, 0}, {0, 0, 1e-200, 0}, {0, 0, 0, 1e-200}});
  const Dense subnormal = 1e-310 * by_rows({{4, 1}, {2, 3}});
  for (const Scaling scaling : {Scaling::none, Scaling::equilibrate}) {
    for (const Index size : {1, 16}) {
      EXPECT_NEAR(lu(extremes.on<double>(context(), size), scaling).log_det().log_abs, 0, 1e-14);
      EXPECT_NEAR(lu(subnormal.on<double>(context(), size), scaling).log_det().log_abs, -1425.30017256331,
                  1e-10);
    }
  }
  const Lu<double> wide_rows =
      lu(by_rows({{1e300, 1e-300}, {1e300, 2e-300}}).on<double>(context()), Scaling::equilibrate);
  EXPECT_NEAR(wide_rows.log_det().log_abs, 0, 1e-14);
  EXPECT_GT(wide_rows.rcond(), 0.01);
}

TYPED_TEST(LuOf, FinishesOnASingularMatrix) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    Dense zero_column = random<T>(50, 50);
    for (Index i = 0; i < 50; ++i) zero_column(i, 36) = 0;
    const Dense halves(40, 40, [](Index, Index) { return 0.5; });
    for (const auto& [a, index] : {std::pair{zero_column, 37}, {halves, 2}, {Dense(20, 20), 1}}) {
      const Lu<T> factors = lu(a.template on<T>(context));
      EXPECT_EQ(factors.zero_pivot(), index);
      EXPECT_LT(factor_residual(factors, a), lapack_bound);
      EXPECT_EQ(factors.log_det().sign, T{0});
      EXPECT_EQ(factors.rcond(), 0);
      Matrix<T> b(context, a.rows(), 1);
      EXPECT_TRUE(fails_with([&] { factors.solve(b); }, ErrorKind::singular, index));
    }
  });
}

TEST(Lu, NamesTheFirstEntryThatIsNotFinite) {
  on_every_grid([](const Context& context) {
    Dense a = random<double>(60, 60);
    a(2, 41) = a(58, 40) = not_a_number;
    a(37, 40) = HUGE_VAL;
    for (const Index size : {7, 16, 60}) {
      EXPECT_TRUE(fails_with([&] { Lu(a.on<double>(context, size)); }, ErrorKind::invalid_input, 38,
                             "row 38, column 41"));
    }
  });
}

TEST(Lu, LeavesABadRightHandSideAlone) {
  const Lu<double> factors = lu(random<double>(40, 40).on<double>(context()));
  Dense b = random<double>(40, 20);
  b(39, 19) = HUGE_VAL;
  Matrix<double> x = b.on<double>(context());
  EXPECT_TRUE(fails_with([&] { factors.solve(x); }, ErrorKind::invalid_input, 40, "right-hand side"));
  EXPECT_EQ(Dense(x), b);
  Matrix<double> too_short(context(), 39, 1);
  EXPECT_TRUE(
      fails_with([&] { factors.solve(too_short); }, ErrorKind::invalid_argument, {}, "must be 40 x 1"));
}

TEST(Lu, ReportsResultsThatOverflow) {
  Matrix<double> x = by_rows({{1e200}}).on<double>(context());
  EXPECT_TRUE(
      fails_with([&] { lu(by_rows({{1e-200}}).on<double>(context())).solve(x); }, ErrorKind::overflow, 1));
  EXPECT_TRUE(fails_with([&] { Lu(by_rows({{1, 1e308}, {-1, 1e308}}).on<double>(context())); },
                         ErrorKind::overflow, 2));
}

}  // namespace
}  // namespace tessera::test
