// What `automatic` chooses where the fastest method falls short, and what the results say of themselves.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/structured/wide_reference.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class ChoiceOf : public testing::Test {};
TYPED_TEST_SUITE(ChoiceOf, Scalars);

using Doubles = std::vector<double>;

Context with_default_tiles() {
  return Context(MPI_COMM_WORLD, {.device = device(), .grid_ranks = grid_ranks()});
}

// 1, d, d, ...
template <Scalar T>
std::vector<T> one_and_then(Index n, T d) {
  std::vector<T> column(n, d);
  column[0] = 1;
  return column;
}

Wide log_det_of_one_and_then(Index n, Wide d) {
  const auto others = static_cast<Wide>(n - 1);
  return others * std::log1p(-d) + std::log1p(others * d);
}

// Whether the first task of `pivoted` runs, on any rank.
bool pivots(const Context& on, const std::function<void()>& work) {
  on.start_trace();
  work();
  const std::vector<TraceEvent> events = on.finish_trace();
  auto found = static_cast<int>(std::ranges::count(events, "cotangents", &TraceEvent::name));
  MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return found != 0;
}

// Each pivot is 1 − d² times the one before it, and d² is a quarter of ε.
TYPED_TEST(ChoiceOf, TinyReflectionsDoNotDrift) {
  using T = TypeParam;
  const Index n = epsilon<T> > 1e-10 ? 2000 : 12000;
  const auto d = static_cast<Real<T>>(0.53 * std::sqrt(epsilon<T>));
  const Context on = with_default_tiles();
  const std::vector<T> column = one_and_then<T>(n, d);
  std::vector<T> blocks(4 * n);
  for (Index k = 0; k < n; ++k) blocks[2 * k] = blocks[2 * n + 2 * k + 1] = column[k];
  const Structured<T> twice = block_toeplitz<T>(on, column_major(blocks.data(), 2 * n, 2),
                                                HostArray<const T>{blocks.data(), 2, 2 * n, 2 * n, 1});
  const Wide exact = log_det_of_one_and_then(n, d);
  for (const Method method : {Method::schur, Method::fft}) {
    const StructuredLogDet<T> det = log_det(toeplitz<T>(on, column), {method});
    EXPECT_LT(error_of_log<T>(det, exact), std::min(n * epsilon<T>, det.error_estimate)) << name(method);
    EXPECT_TRUE(det.within_tolerance) << name(method) << ": " << det.error_estimate;
  }
  EXPECT_LT(error_of_log<T>(log_det(twice, {.method = Method::fft, .check = false}), 2 * exact),
            n * epsilon<T>);
}

TEST(Choice, TinyReflectionsAtOrderOneMillion) {
  const Index n = 1000000;
  const auto det = log_det(toeplitz<double>(with_default_tiles(), one_and_then(n, 7e-9)));
  EXPECT_LT(error_of_log<double>(det, log_det_of_one_and_then(n, 7e-9)), 1e-13);
  EXPECT_TRUE(det.within_tolerance);
  EXPECT_EQ(det.method, Method::fft);
}

// The symbol (1 − 4z) ... (1 − 9z) / z winds round 0 except on one thin ring, and is tiny there.
TEST(Choice, KeepsTheSchurAlgorithmsResultWhereNoNormVouchesForIt) {
  const Doubles roots{9, 8, 7, 6, 5, 4};
  Doubles symbol{1};
  for (const double root : roots) {
    symbol.push_back(0);
    for (std::size_t k = symbol.size() - 1; k > 0; --k) symbol[k] -= root * symbol[k - 1];
  }
  const Index n = 400;
  Doubles column(symbol.begin() + 1, symbol.end());
  Doubles row{symbol[1], symbol[0]};
  column.resize(n);
  row.resize(n);
  // It is ± the complete homogeneous polynomial of degree n in the roots.
  std::vector<Wide> homogeneous(n + 1);
  homogeneous[0] = 1;
  for (const double root : roots) {
    for (Index k = 1; k <= n; ++k) homogeneous[k] += root * homogeneous[k - 1];
  }
  const Structured<double> a = toeplitz<double>(with_default_tiles(), column, row);
  EXPECT_TRUE(log_det(a, {Method::pivoted}).singular);
  const StructuredLogDet<double> det = log_det(a);
  EXPECT_LT(error_of_log<double>(det, std::log(homogeneous[n])), std::min(det.error_estimate, 1e-7));
  EXPECT_LT(det.error_estimate, 1e-4);
  EXPECT_FALSE(det.singular);
}

// No estimate leaves it a digit, but the Schur algorithm's subtractions are exact.
TEST(Choice, KeepsTheSchurAlgorithmsResultForANearlySingularDefiniteMatrix) {
  const double d = 1 - 3e-14;
  const auto det = log_det(toeplitz<double>(context(), one_and_then(86, d)));
  EXPECT_LT(error_of_log<double>(det, log_det_of_one_and_then(86, d)), 1e-9) << name(det.method);
}

TEST(Choice, TakesTheDenseDeterminantWhereThatIsBetter) {
  Doubles catalan{1};
  for (int k = 0; k < 22; ++k) catalan.push_back(catalan.back() * (4 * k + 2) / (k + 2));
  for (const Index n : {8, 10, 12}) {
    const auto det =
        log_det(hankel<double>(context(), std::span(catalan).first(n), std::span(catalan).subspan(n - 1, n)));
    EXPECT_LT(error_of_log<double>(det, 0), std::min(det.error_estimate, 0.05)) << n;
  }
  // The product of k!² for k < n. No geometric diagonal balances factorials.
  Doubles factorials{1};
  for (int k = 1; k < 23; ++k) factorials.push_back(factorials.back() * k);
  Wide exact = 0;
  for (int k = 0; k < 12; ++k) exact += 2 * std::log(Wide{factorials[k]});
  const auto det =
      log_det(hankel<double>(context(), std::span(factorials).first(12), std::span(factorials).last(12)));
  EXPECT_LT(error_of_log<double>(det, exact), det.error_estimate);
  EXPECT_LT(det.error_estimate, 1e-3);
}

// Its minors are singular, and `pivoted` loses the square of its condition number, 5e8.
TEST(Choice, TakesTheDenseSolutionWhereThatIsBetter) {
  const Doubles column{1, 1, 1, 1.00000001, 1};
  const Doubles row{1, 1, 1.00000001, 1, 1};
  std::vector<std::vector<Wide>> exact(5);
  for (Index i = 0; i < 5; ++i) {
    for (Index j = 0; j < 5; ++j) exact[i].push_back(i >= j ? column[i - j] : row[j - i]);
    exact[i].push_back(static_cast<Wide>(i + 1));
  }
  eliminate_wide(exact);
  const Dense expected(5, 1, [&](Index i, Index) { return static_cast<double>(exact[i][5]); });
  Matrix<double> x =
      Dense(5, 1, [](Index i, Index) { return static_cast<double>(i + 1); }).on<double>(context());
  const StructuredSolve report = solve(toeplitz<double>(context(), column, row), x);
  EXPECT_LT(norm(Norm::max, expected - x) / norm(Norm::max, expected), std::min(report.error_estimate, 1e-7));
  EXPECT_LT(report.residual, 1e-7);
}

TEST(Choice, AnIllConditionedDefiniteMatrixInSinglePrecision) {
  const Index n = 5000;
  const Dense b = random<float>(n, 1);
  const double d = 0.9F;
  Dense::Value sum = 0;
  for (Index i = 0; i < n; ++i) sum += b(i, 0);
  const Dense exact(n, 1, [&](Index i, Index) { return (b(i, 0) - d * sum / (1 + (n - 1) * d)) / (1 - d); });
  const Context on = with_default_tiles();
  Matrix<float> x = b.on<float>(on);
  StructuredSolve report;
  EXPECT_FALSE(pivots(on, [&] { report = solve(toeplitz<float>(on, one_and_then(n, 0.9F)), x); }));
  EXPECT_LT(norm(Norm::max, exact - x) / norm(Norm::max, exact), std::min(report.error_estimate, 1e-3));
  EXPECT_TRUE(report.method == Method::fft || report.method == Method::schur) << name(report.method);
}

TEST(Choice, NeverPivotsForADefiniteMatrix) {
  const Context on = with_default_tiles();
  for (const auto& [n, sign] : {std::pair{32768, 1}, {300, -1}}) {
    Doubles column;
    for (double k = 0; k < n; ++k) column.push_back(sign * (std::exp(-k * k / 1800) + (k == 0 ? 1e-6 : 0)));
    const Structured<double> a = toeplitz<double>(on, column);
    Matrix<double> x = random<double>(n, 1).on<double>(on);
    for (const double tolerance : {0.0, 1e-14}) {
      EXPECT_FALSE(pivots(on, [&] { EXPECT_LT(log_det(a, {.tolerance = tolerance}).error_estimate, 1e-4); }));
    }
    EXPECT_FALSE(pivots(on, [&] { EXPECT_LT(solve(a, x).residual, 1e-7); }));
  }
  // Nor where it is too nearly singular for any method.
  Matrix<double> b = random<double>(300, 1).on<double>(on);
  const Structured<double> barely = toeplitz<double>(on, one_and_then(300, 1 - 0x1p-50));
  EXPECT_FALSE(pivots(on, [&] { EXPECT_TRUE(fails_with([&] { solve(barely, b); }, ErrorKind::singular)); }));
  EXPECT_TRUE(pivots(on, [&] { (void)log_det(toeplitz<double>(on, Doubles{0, 1, 2, 3})); }));
}

TEST(Choice, AnUncheckedSolveIsJudgedByItsResidual) {
  for (const auto& [diagonal, passes] : {std::pair{1e-25, false}, {9.0, true}}) {
    Matrix<double> x = random<double>(6, 1).on<double>(context());
    const StructuredSolve report =
        solve(toeplitz<double>(context(), Doubles{diagonal, 0.3, 0.7, 0.2, 0.9, 0.4}), x,
              {.method = Method::schur, .check = false});
    EXPECT_EQ(report.residual < 1e-8, passes);
    EXPECT_EQ(report.within_tolerance, passes);
    EXPECT_TRUE(std::isnan(report.error_estimate));
  }
}

TEST(Choice, ASolutionOutOfRangeIsAnError) {
  for (const float size : {1e30F, 1e-30F}) {
    const std::optional<Index> row = size < 1 ? std::optional<Index>(1) : std::nullopt;
    const Dense b(2, 1, [=](Index, Index) { return 1 / size; });
    Matrix<float> x = b.on<float>(context());
    EXPECT_TRUE(fails_with([&] { solve(toeplitz<float>(context(), std::vector{3 * size, size}), x); },
                           ErrorKind::overflow, row));
    EXPECT_EQ(Dense(x), b);
  }
}

TYPED_TEST(ChoiceOf, ADenseMethodExpandsTheMatrix) {
  using T = TypeParam;
  const Structured<T> a = hankel<T>(context(), std::vector<T>{4, 1, 2}, std::vector<T>{2, 1, 5});
  const Dense dense = a.dense();
  const Dense b = random<T>(3, 2);
  for (const Method method : {Method::lu, Method::cholesky, Method::ldl, Method::qr}) {
    const StructuredLogDet<T> det = log_det(a, {method});
    EXPECT_EQ(det.method, method);
    EXPECT_LT(error_of_log<T>(det, std::log(Wide{27})), 20 * epsilon<T>) << name(method);
    Matrix<T> x = b.on<T>(context());
    const StructuredSolve report = solve(a, x, {method});
    EXPECT_TRUE(report.method == method && report.within_tolerance && report.residual < 20 * epsilon<T>);
    EXPECT_LT(solve_residual<T>(dense, x, b), lapack_bound) << name(method);
  }
}

}  // namespace
}  // namespace tessera::test
