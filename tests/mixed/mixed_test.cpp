#include "tessera/mixed.hpp"

#include <gtest/gtest.h>
#include <lapacke.h>

#include <cmath>
#include <vector>

#include "io/builtin/test_matrix.hpp"
#include "tessera/dry_run.hpp"
#include "tessera/lu.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class MixedOf : public testing::Test {};
using DoubleScalars = testing::Types<double, std::complex<double>>;
TYPED_TEST_SUITE(MixedOf, DoubleScalars);

struct Svd {
  explicit Svd(Dense a) : u(a.rows(), a.rows()), v_adjoint(a.rows(), a.rows()), values(a.rows()) {
    const auto n = static_cast<int>(a.rows());
    LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'A', n, n, a.data(), n, values.data(), u.data(), n, v_adjoint.data(), n);
  }
  Dense u;
  Dense v_adjoint;
  std::vector<double> values;
};

template <Scalar T>
Dense with_singular_values(Index n, const std::function<double(Index)>& value) {
  const Svd svd(random<T>(n, n));
  return Dense(n, n, [&](Index i, Index j) { return svd.u(i, j) * value(j); }) * svd.v_adjoint;
}

Dense lapack_solution(Dense a, Dense b) {
  const auto n = static_cast<int>(a.rows());
  std::vector<int> pivots(n);
  LAPACKE_zgesv(LAPACK_COL_MAJOR, n, static_cast<int>(b.cols()), a.data(), n, pivots.data(), b.data(), n);
  return b;
}

double relative_error(const Dense& x, const Dense& expected) {
  return norm(Norm::frobenius, x - expected) / norm(Norm::frobenius, expected);
}

struct Solved : MixedSolve {
  Dense x;
};

template <Scalar T>
Solved solved(const Dense& a, const Dense& b, const Context& on = context(), Index tile_size = 0) {
  Matrix<T> x = b.on<T>(on, tile_size);
  return {solve_mixed(a.on<T>(on, tile_size), x), x};
}

// Also checks the backward error, which is that of double precision either way.
template <Scalar T>
Solved solved_stably(const Dense& a, const Dense& b, const Context& on = context(), Index tile_size = 0) {
  Solved result = solved<T>(a, b, on, tile_size);
  EXPECT_LE(norm(Norm::frobenius, b - a * result.x),
            4 * epsilon<T> * norm(Norm::frobenius, a) * norm(Norm::frobenius, result.x));
  EXPECT_EQ(result.rcond.has_value(), result.fell_back);
  return result;
}

TYPED_TEST(MixedOf, AgreesWithLapackInFewIterations) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const auto& [n, sides] : {std::pair{1, 1}, {7, 2}, {33, 7}, {85, 4}, {48, 16}, {37, 40}}) {
      SCOPED_TRACE(testing::Message() << n << " x " << sides);
      const Dense a = random<T>(n, n);
      const Dense b = random<T>(n, sides, 2);
      const Solved result = solved_stably<T>(a, b, context);
      EXPECT_FALSE(result.fell_back);
      EXPECT_GE(result.iterations, 1);
      EXPECT_LE(result.iterations, 5);
      EXPECT_LT(relative_error(result.x, lapack_solution(a, b)), 1e-11);
    }
  });
}

// Factors of 11 bits, which one float16 product would give, need several times as many.
TYPED_TEST(MixedOf, HasFactorsOfNearlySinglePrecision) {
  using T = TypeParam;
  // Wide panels have products on the tensor cores too.
  for (const auto& [n, tile_size] : {std::pair{403, 131}, {701, 600}}) {
    const Dense a = io::TestMatrix("spread", n).dense<T>(context());
    const Solved result = solved_stably<T>(a, random<T>(n, 1), context(), tile_size);
    EXPECT_FALSE(result.fell_back) << n;
    EXPECT_LE(result.iterations, 6) << n;
  }
}

TEST(Mixed, TakesMoreTilesThanOneKernelDoes) {
  EXPECT_FALSE(
      solved_stably<double>(random<double>(35, 35), random<double>(35, 1, 2), context(), 1).fell_back);
}

TYPED_TEST(MixedOf, KeepsTheMatrixAndTakesOtherTiles) {
  using T = TypeParam;
  const Dense a = random<T>(50, 50);
  const Dense b = random<T>(50, 3, 2);
  const Matrix<T> matrix = a.on<T>(context());
  Matrix<T> x = b.on<T>(context(), 7);
  EXPECT_FALSE(solve_mixed(matrix, x).fell_back);
  EXPECT_EQ(Dense(matrix), a);
  EXPECT_LT(relative_error(x, lapack_solution(a, b)), 1e-11);
}

TEST(Mixed, TakesEmptyAndZeroOperands) {
  EXPECT_FALSE(solved<double>(Dense(0, 0), Dense(0, 2)).fell_back);
  EXPECT_FALSE(solved<double>(random<double>(20, 20), Dense(20, 0)).fell_back);
  const Solved zero = solved<double>(random<double>(20, 20), Dense(20, 2));
  EXPECT_FALSE(zero.fell_back);
  EXPECT_EQ(zero.x, Dense(20, 2));

  // Most tiles are never written.
  Matrix<double> diagonal(context(), 40, 40);
  for (Index i = 0; i < 40; ++i) diagonal.add(std::vector{Entry<double>{i, i, 3}});
  const Dense b = random<double>(40, 1);
  Matrix<double> x = (3.0 * b).on<double>(context());
  EXPECT_FALSE(solve_mixed(diagonal, x).fell_back);
  EXPECT_LT(relative_error(x, b), 1e-14);
}

// Plain refinement diverges here.
TYPED_TEST(MixedOf, FindsAFewSingularValuesThatSinglePrecisionLoses) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const auto falls_back = [&](Index n) {
      const Dense a = with_singular_values<T>(n, [](Index i) { return i < 2 ? 3e-9 : 1; });
      return solved_stably<T>(a, random<T>(n, 2, 2), context).fell_back;
    };
    if (context.grid().rows == 1) {
      EXPECT_FALSE(falls_back(60));
    }
    // The last pivots are rounding errors, which defeat about one solve in five, whatever the pivoting.
    int failures = 0;
    for (Index n = 50; n < 60; ++n) failures += falls_back(n) ? 1 : 0;
    EXPECT_LE(failures, 5);
  });
}

TYPED_TEST(MixedOf, FallsBackWhereRefinementStalls) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense a = with_singular_values<T>(70, [](Index i) { return i < 35 ? 1e-9 : 1; });
    const Solved result = solved_stably<T>(a, random<T>(70, 2, 2), context);
    EXPECT_TRUE(result.fell_back);
    EXPECT_GT(result.iterations, 1);
    EXPECT_LE(result.iterations, 30);
    EXPECT_NEAR(std::log10(result.rcond.value_or(1)), -10, 1.5);
  });
}

TYPED_TEST(MixedOf, FallsBackWhereSinglePrecisionIsSingular) {
  using T = TypeParam;
  Dense a = identity(40);
  a(20, 21) = a(21, 20) = 1;
  a(21, 21) = 1 + 0x1p-30;
  const Dense x = random<T>(40, 2);
  const Solved result = solved<T>(a, a * x);
  EXPECT_TRUE(result.fell_back);
  EXPECT_EQ(result.iterations, 1);
  EXPECT_LT(relative_error(result.x, x), 1e-12);
}

// Wilkinson's matrix, whose last column doubles at each step. For this B, elimination is exact all the same.
TYPED_TEST(MixedOf, FallsBackWhereTheFactorsOverflow) {
  using T = TypeParam;
  constexpr Index n = 150;
  const Dense a(n, n, [](Index i, Index j) { return i == j || j == n - 1 ? 1 : -static_cast<int>(i > j); });
  const Dense x(n, 1, [](Index i, Index /*j*/) { return i == n - 1 ? 1 : 0; });
  const Solved result = solved<T>(a, a * x);
  EXPECT_TRUE(result.fell_back);
  EXPECT_LT(relative_error(result.x, x), 1e-15);
}

TYPED_TEST(MixedOf, IsNotHurtByScalesBeyondSinglePrecision) {
  using T = TypeParam;
  constexpr Index n = 45;
  const Dense a = random<T>(n, n);
  const Dense b = random<T>(n, 3, 2);
  const auto row = [](Index i) { return std::pow(10.0, 150 - 7 * i); };
  const auto col = [](Index j) { return std::pow(10.0, j % 5 * 20 - 40); };
  const auto side = [](Index j) { return std::pow(10.0, 60 * (j - 1)); };
  on_every_grid([&](const Context& context) {
    const Solved result =
        solved<T>({n, n, [&](Index i, Index j) { return row(i) * a(i, j) * col(j); }},
                  {n, 3, [&](Index i, Index j) { return row(i) * b(i, j) * side(j); }}, context);
    EXPECT_FALSE(result.fell_back);
    const Dense unscaled(n, 3, [&](Index i, Index j) { return result.x(i, j) * col(i) / side(j); });
    EXPECT_LT(relative_error(unscaled, lapack_solution(a, b)), 1e-10);
  });
}

TEST(Mixed, SolvesAtBothEndsOfTheRange) {
  const Dense a = random<double>(20, 20);
  const Dense b = random<double>(20, 1, 2);
  for (const double scale : {0x1p-1060, 0x1p-800, 0x1p1020})
    EXPECT_LT(relative_error(solved<double>(scale * a, scale * b).x, lapack_solution(a, b)), 1e-12) << scale;
  EXPECT_TRUE(fails_with([&] { solved<double>(1e-200 * a, 1e200 * b); }, ErrorKind::overflow, 1));
}

TYPED_TEST(MixedOf, ReportsAZeroPivotAndKeepsTheRightHandSide) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    Dense a = random<T>(40, 40);
    for (Index i = 0; i < 40; ++i) a(i, 22) = 0;
    const Dense b = random<T>(40, 2, 2);
    Matrix<T> x = b.on<T>(context);
    EXPECT_TRUE(fails_with([&] { solve_mixed(a.on<T>(context), x); }, ErrorKind::singular, 23));
    EXPECT_EQ(Dense(x), b);
  });
}

TYPED_TEST(MixedOf, NoticesASingularMatrixEvenIfTheSystemHasSolutions) {
  using T = TypeParam;
  const Dense a = with_singular_values<T>(50, [](Index i) { return i == 0 ? 0 : 1; });
  EXPECT_TRUE(fails_with([&] { solved<T>(a, a * random<T>(50, 1), context()); }, ErrorKind::singular));
}

TYPED_TEST(MixedOf, RejectsWhatIsNotFinite) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    Dense a = random<T>(40, 40);
    Dense b = random<T>(40, 2, 2);
    b(17, 1) = std::numeric_limits<double>::infinity();
    EXPECT_TRUE(
        fails_with([&] { solved<T>(a, b, context); }, ErrorKind::invalid_input, 18, "right-hand side"));
    b(17, 1) = 0;
    a(35, 20) = a(3, 38) = not_a_number;
    EXPECT_TRUE(
        fails_with([&] { solved<T>(a, b, context); }, ErrorKind::invalid_input, 36, "row 36, column 21"));
  });
}

TEST(Mixed, RejectsShapesThatDoNotFit) {
  const auto refused = [](const std::function<void()>& call, const char* text) {
    return fails_with(call, ErrorKind::invalid_argument, std::nullopt, text);
  };
  EXPECT_TRUE(refused([] { solved<double>(Dense(4, 3), Dense(4, 1)); }, "square"));
  EXPECT_TRUE(refused([] { solved<double>(identity(4), Dense(5, 1)); }, "right-hand side"));
  Matrix<double> a = identity(4).on<double>(context());
  EXPECT_TRUE(refused([&] { solve_mixed(a, a); }, "also an input"));
}

// The range of float16 would not hold these entries.
TEST(Mixed, LeavesLaterFactorizationsInSinglePrecisionAlone) {
  solved<double>(random<double>(40, 40), random<double>(40, 1));
  const Dense a = 0x1p30 * random<float>(40, 40);
  const Dense b = random<float>(40, 1, 2);
  Matrix<float> x = b.on<float>(context());
  lu(a.on<float>(context())).solve(x);
  EXPECT_LT(solve_residual<float>(a, x, b), lapack_bound);
}

TEST(Mixed, RunsDryWithATypicalCount) {
  for (const Device device : {Device::cpu, Device::gpu}) {
    const DryRun dry_run({.device = device, .grid = {2, 3}, .tile = 512});
    Matrix<double> a(dry_run.context(), 16384, 16384);
    Matrix<double> b(dry_run.context(), 16384, 2);
    for (Matrix<double>* matrix : {&a, &b}) matrix->fill([](Index, Index) { return 1; });
    MixedSolve result;
    const Forecast forecast = dry_run.forecast([&] { result = solve_mixed(a, b); });
    EXPECT_TRUE(forecast.depends_on_data);
    EXPECT_FALSE(result.fell_back);
    double flops = 0;
    for (const RankForecast& rank : forecast.ranks) flops += rank.flops;
    EXPECT_NEAR(flops / (2 * std::pow(16384, 3) / 3), 1, 0.1);
  }
}

TYPED_TEST(MixedOf, IsMeasuredOnADenseMatrixWithEvenlySpacedSingularValues) {
  for (const Index n : {64, 75}) {
    const Dense a = io::TestMatrix("spread", n).dense<TypeParam>(context());
    const Svd svd(a);
    for (Index k = 0; const double value : svd.values)
      EXPECT_NEAR(value, 1 - (1 - 1e-4) * static_cast<double>(k++) / static_cast<double>(n - 1), 1e-14);
    const double typical_entry = norm(Norm::frobenius, a) / static_cast<double>(n);
    EXPECT_LT(norm(Norm::max, a), 6 * typical_entry);
    EXPECT_GT(relative_error(with_op(Op::adjoint, a), a), 1);
  }
}

}  // namespace
}  // namespace tessera::test
