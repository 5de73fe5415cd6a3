// `solve` and `log_det` of a square matrix.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "tessera/mixed.hpp"
#include "tessera/solve.hpp"
#include "tests/solve/problems.hpp"

namespace tessera::test {
namespace {

template <class T>
class OneCall : public testing::Test {};
TYPED_TEST_SUITE(OneCall, Scalars);

template <Scalar T>
Dense solved(const Dense& a, const Dense& b, Method method = Method::automatic,
             const Context& on = context()) {
  Matrix<T> x = b.on<T>(on);
  solve(a.on<T>(on), x, method);
  return x;
}

TYPED_TEST(OneCall, AgreesWithLapackByEveryMethod) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const Index n : {1, 5, 37}) {
      const Dense a = positive_definite<T>(n);
      const Dense b = random<T>(n, 19, 2);
      const Dense exact = inverse(a) * b;
      const double rcond = 1 / (norm(Norm::one, a) * norm(Norm::one, inverse(a)));
      for (const Method method : {Method::automatic, Method::cholesky, Method::ldl, Method::qr}) {
        SCOPED_TRACE(testing::Message() << name(method) << " " << n);
        const Matrix<T> matrix = a.on<T>(context);
        Matrix<T> x = b.on<T>(context, 7);
        const DenseSolve report = solve(matrix, x, method);
        EXPECT_EQ(Dense(matrix), a);
        EXPECT_EQ(report.method, method == Method::automatic ? Method::lu : method);
        EXPECT_LT(relative_error(x, exact), 8 * epsilon<T>);
        EXPECT_LT(report.error_bound, 100 * epsilon<T>);
        EXPECT_NEAR(std::log2(report.rcond / rcond), 0, 2);

        const DenseLogDet<T> det = log_det(matrix, method);
        EXPECT_NEAR(std::abs(det.sign - T{1}), 0, 100 * epsilon<T>);
        EXPECT_NEAR(det.log_abs, log_det(a).log_abs, det.error_bound);
        EXPECT_LT(det.error_bound, 2000 * epsilon<T>);
      }
    }
  });
}

TYPED_TEST(OneCall, GivesTheSameAnswerInAnyUnits) {
  using T = TypeParam;
  constexpr Index n = 45;
  unsigned seed = 0;
  for (const Dense& plain : patterns<T>(n)) {
    for (const auto& [of_rows, of_unknowns] : {std::pair{1, 0}, {0, 1}, {1, 1}}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      const Dense rows = units(n, of_rows * decades<T>, ++seed);
      const Dense cols = units(n, of_unknowns * decades<T>, ++seed);
      const Dense a = rows * plain * cols;
      const Dense exact = reciprocal(cols) * ones(n);
      EXPECT_LT(worst_entry_error(solved<T>(a, a * exact), exact), 100 * epsilon<T>);

      const DenseLogDet<T> det = log_det(a.on<T>(context()));
      const LogDet<Dense::Value> expected = log_det(plain);
      EXPECT_FALSE(det.singular);
      EXPECT_NEAR(det.log_abs, expected.log_abs + log_det(rows).log_abs + log_det(cols).log_abs,
                  200 * epsilon<T> + 1e-12);
      EXPECT_NEAR(std::abs(Dense::Value(det.sign) - expected.sign), 0, 200 * epsilon<T>);
      if constexpr (std::same_as<Real<T>, double>) {
        Matrix<T> x = (a * exact).on<T>(context());
        solve_mixed(a.on<T>(context()), x);
        EXPECT_LT(worst_entry_error(x, exact), 1e4 * epsilon<T>);
      }
    }
  }
}

TYPED_TEST(OneCall, TurnsToQrWherePivotsGrow) {
  using T = TypeParam;
  for (const auto& [n, columns] : {std::pair{30, 1}, {60, 1}, {70, 2}, {150, 3}}) {
    SCOPED_TRACE(n);
    const Dense a = growing(n, columns);
    const Dense exact = random<T>(n, 2);
    Matrix<T> x = (a * exact).on<T>(context());
    EXPECT_EQ(solve(a.on<T>(context()), x).method, Method::qr);
    EXPECT_LT(relative_error(x, exact), 1000 * epsilon<T>);

    // Its transpose has no such growth in LAPACK.
    const LogDet<Dense::Value> expected = log_det(with_op(Op::transpose, a));
    const DenseLogDet<T> det = log_det(a.on<T>(context()), Method::lu);
    EXPECT_NEAR(det.log_abs, expected.log_abs, 2000 * epsilon<T>);
    EXPECT_NEAR(std::abs(Dense::Value(det.sign) - expected.sign), 0, 2000 * epsilon<T>);
  }
}

TEST(OneCall, MixedPrecisionFallsBackOnIt) {
  const Dense a = growing(200);
  const Dense exact = random<double>(200, 1);
  Matrix<double> x = (a * exact).on<double>(context());
  EXPECT_EQ(solve_mixed(a.on<double>(context()), x).method, Method::qr);
  EXPECT_LT(relative_error(x, exact), 1e-13);
}

// It must stay below its bound, and be refused only where the condition number leaves next to no digit.
TYPED_TEST(OneCall, KnowsHowFarItIsOff) {
  using T = TypeParam;
  int refused = 0;
  int poor = 0;
  for (unsigned seed = 1; seed <= 24; ++seed) {
    const Index n = std::same_as<Real<T>, float> ? 3 + seed * 2 / 3 : 4 + seed * 3 / 2;
    SCOPED_TRACE(n);
    const Dense a = unimodular(n, seed);
    const Dense exact = random<T>(n, 1, seed);
    const Matrix<T> matrix = a.on<T>(context());
    const DenseLogDet<T> det = log_det(matrix);
    EXPECT_TRUE(det.singular || std::abs(det.log_abs) <= det.error_bound) << det.log_abs;
    Matrix<T> x = (a * exact).on<T>(context());
    try {
      const double bound = solve(matrix, x).error_bound;
      EXPECT_LE(relative_error(x, exact), std::min(bound, 0.5));
      poor += static_cast<int>(relative_error(x, exact) > std::sqrt(epsilon<T>));
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::singular);
      EXPECT_GT(norm(Norm::one, a) * norm(Norm::one, inverse(a)) * epsilon<T>, 0.3);
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_GT(poor, 0);
}

TYPED_TEST(OneCall, FindsASingularMatrixInAnyUnitsAndKeepsTheRightSide) {
  using T = TypeParam;
  const Dense thin = random<T>(40, 39) * random<T>(39, 40, 2);
  for (const Dense& plain : {singular_up_to_rounding(), ones(4, 4), Dense(2, 2), thin}) {
    for (const double spread : {0.0, decades<T>}) {
      const Index n = plain.rows();
      const Dense cols = units(n, spread, 2);
      const Dense a = units(n, spread, 1) * plain * cols;
      const Matrix<T> matrix = a.on<T>(context());
      Matrix<T> b = (a * (reciprocal(cols) * ones(n))).on<T>(context());  // it has solutions
      const Dense before = b;
      EXPECT_TRUE(log_det(matrix).singular) << n;
      EXPECT_THROW(solve(matrix, b), Error) << n;
      EXPECT_EQ(Dense(b), before);
    }
  }
  EXPECT_EQ(log_det(ones(4, 4).on<T>(context())).sign, T{0});
}

TEST(OneCall, DoesNotTakeUnitsForSingularity) {
  const Dense band = by_rows(4, 4, {4, 1e16, 0, 0, 1, 4e16, 1, 0, 0, 1e16, 4, 1, 0, 0, 1, 4});
  EXPECT_LT(worst_entry_error(solved<double>(band, column({5, 6, 6, 5})), column({1, 1e-16, 1, 1})), 1e-15);
  EXPECT_LT(worst_entry_error(solved<double>(by_rows(2, 2, {1, 1e20, 1, 1}), column({1e20, 2})), ones(2)),
            1e-15);

  const auto bidiagonal = [](Index n) {
    return Dense(n, n, [](Index i, Index j) {
      if (i == j) return 1.0;
      return j == i + 1 ? 1e8 : 0;
    });
  };
  EXPECT_LT(
      worst_entry_error(solved<double>(bidiagonal(4), column({0, 0, 0, 1})), column({-1e24, 1e16, -1e8, 1})),
      1e-15);
  for (const Index n : {4, 20, 100}) {
    for (const Op op : {Op::none, Op::transpose}) {
      const DenseLogDet<double> det = log_det(with_op(op, bidiagonal(n)).on<double>(context()));
      EXPECT_TRUE(det.sign == 1 && !det.singular) << n;
      EXPECT_NEAR(det.log_abs, 0, 1e-12);
    }
  }
}

TEST(OneCall, UsesTheWholeRange) {
  const Dense wide = by_rows(2, 2, {1e200, 1e-200, 1e200, -1e-200});
  EXPECT_LT(worst_entry_error(solved<double>(wide, column({1e-200, -1e-200})), column({0, 1})), 1e-15);
  const Dense x = solved<double>(by_rows(2, 2, {1, 1, 1, -1}), column({1e308, -1e308}));
  EXPECT_LT(worst_entry_error(x, column({0, 1e308})), 1e-15);
  const Dense apart = by_rows(2, 2, {1e200, 0, 0, 1e-200});
  EXPECT_LT(worst_entry_error(solved<double>(apart, ones(2)), column({1e-200, 1e200})), 1e-15);

  const DenseLogDet<double> det =
      log_det(by_rows(3, 3, {1, 1, 0, 0, 2e-310, 1, 0, 1e-310, 1}).on<double>(context()));
  EXPECT_TRUE(det.sign == 1 && !det.singular);
  EXPECT_NEAR(det.log_abs, -310 * std::numbers::ln10, 1e-11);

  const Dense stiff = 1e30 * identity(2);
  for (const Dense& b : {column({1e-20, 2e-20}), column({1e-14, 0})})
    EXPECT_TRUE(fails_with([&] { solved<float>(stiff, b); }, ErrorKind::overflow, {}, "underflows"));
  EXPECT_TRUE(fails_with([&] { solved<float>(1e-30 * identity(2), 1e20 * ones(2)); }, ErrorKind::overflow, 1,
                         "too large"));
}

TEST(OneCall, SolvesForZerosAndForNothing) {
  const Dense a = patterns<double>(20)[1];
  EXPECT_LT(worst_entry_error(solved<double>(a, a), identity(20)), 1e-15);
  EXPECT_EQ(solved<double>(a, Dense(20, 2)), Dense(20, 2));
  EXPECT_EQ(solved<double>(a, Dense(20, 0)), Dense(20, 0));
  EXPECT_EQ(solved<double>(Dense(0, 0), Dense(0, 3)), Dense(0, 3));
  EXPECT_EQ(log_det(Matrix<double>(context(), 0, 0)).sign, 1);
}

// Matrices that were never written have no memory, but count as if they had.
TEST(OneCall, TakesADeterminantInPlaceWhereACopyHasNoRoom) {
  constexpr Index n = 200;
  const Context own(MPI_COMM_SELF, {.device = device(), .tile = 64});
  Matrix<double> a = positive_definite<double>(n).on<double>(own);
  Matrix<double> grows = growing(n).on<double>(own);
  std::vector<Matrix<double>> ballast;
  const auto fill_memory = [&] {
    for (Index order = Index{1} << 20; order > n / 2;) {
      try {
        ballast.emplace_back(own, order, order, 16384);
      } catch (const Error&) {
        order /= 2;
      }
    }
  };
  fill_memory();
  EXPECT_TRUE(fails_with([&] { static_cast<void>(log_det(a)); }, ErrorKind::out_of_memory, {}, "a copy"));
  const DenseLogDet<double> det = log_det(std::move(a));
  EXPECT_NEAR(det.log_abs, log_det(positive_definite<double>(n)).log_abs, std::min(det.error_bound, 1e-11));
  fill_memory();
  EXPECT_TRUE(fails_with([&] { static_cast<void>(log_det(std::move(grows))); }, ErrorKind::out_of_memory, {},
                         "grew"));
}

TEST(OneCall, RefusesWhatDoesNotFit) {
  const Dense a = by_rows(2, 2, {2, 1, 0, 2});
  for (const Method method : {Method::cholesky, Method::ldl})
    EXPECT_TRUE(
        fails_with([&] { solved<double>(a, ones(2), method); }, ErrorKind::invalid_input, 2, "symmetric"));
  EXPECT_TRUE(fails_with([&] { solved<double>(ones(2, 2) - identity(2), ones(2), Method::cholesky); },
                         ErrorKind::not_positive_definite, 1));
  EXPECT_TRUE(fails_with([&] { solved<double>(a, ones(2), Method::fft); }, ErrorKind::invalid_argument, {},
                         "structured"));
  EXPECT_TRUE(
      fails_with([&] { solved<double>(a, ones(3)); }, ErrorKind::invalid_argument, {}, "right-hand side"));
  EXPECT_TRUE(fails_with([&] { solved<double>(ones(3, 2), ones(3), Method::lu); },
                         ErrorKind::invalid_argument, {}, "square"));
  EXPECT_TRUE(fails_with([&] { solved<double>(a, column({1, not_a_number})); }, ErrorKind::invalid_input, 2,
                         "right-hand side"));
}

}  // namespace
}  // namespace tessera::test
