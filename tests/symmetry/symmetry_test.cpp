// What Cholesky, LDL and the eigensolvers take when no triangle or symmetry is named.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

constexpr Index order = 41;

template <Scalar T>
std::vector<std::function<void()>> unnamed_calls(const Dense& a, const Context& on) {
  const auto given = [=] { return a.on<T>(on); };
  const auto unit = [=] { return identity(a.rows()).on<T>(on); };
  return {[=] { (void)cholesky(given()); },
          [=] { (void)cholesky(given(), {}, Scaling::equilibrate); },
          [=] { (void)ldl(given()); },
          [=] { (void)eig(given()); },
          [=] { (void)eigenvalues(given()); },
          [=] { (void)eig(given(), unit()); },
          [=] { (void)eigenvalues(unit(), given()); }};
}

template <Scalar T>
void expect_refused(const Dense& a, Index row, const std::string& text, const Context& on = context()) {
  for (const auto& call : unnamed_calls<T>(a, on))
    EXPECT_TRUE(fails_with(call, ErrorKind::invalid_input, row, text));
}

// The factors are those of the lower triangle.
template <Scalar T>
void expect_accepted(const Dense& a, const Context& on = context()) {
  EXPECT_EQ(Dense(cholesky(a.on<T>(on)).lower()), Dense(cholesky(a.on<T>(on), Triangle::lower).lower()));
  EXPECT_EQ(ldl(a.on<T>(on)).inertia(), (Inertia{.positive = a.rows()}));
  EXPECT_EQ(eigenvalues(a.on<T>(on)), eigenvalues(a.on<T>(on), Triangle::lower));
}

Dense mapped(const Dense& a, const std::function<double(double)>& change) {
  return {a.rows(), a.cols(),
          [&](Index i, Index j) { return Dense::Value(change(a(i, j).real()), change(a(i, j).imag())); }};
}

// Positive definite, with entries that use all their digits, and each off by up to `noise`.
template <Scalar T>
Dense covariance(Index n, double noise) {
  const Dense errors = random<T>(n, n, 7);
  return std::sqrt(0.7) / 3 / static_cast<double>(n) * positive_definite<T>(n) + noise * errors;
}

Dense in_units(const Dense& a, double decades) {
  const auto unit = [&](Index i) {
    return std::pow(10.0, -decades * static_cast<double>(i * 7 % a.rows()) / static_cast<double>(a.rows()));
  };
  return {a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) * unit(i) * unit(j); }};
}

template <class T>
class Unnamed : public testing::Test {};
TYPED_TEST_SUITE(Unnamed, Scalars);

TYPED_TEST(Unnamed, TakesAHermitianMatrixOrItsLowerTriangle) {
  using T = TypeParam;
  on_every_grid([](const Context& on) {
    for (const Index n : {Index{0}, Index{1}, Index{2}, order}) {
      const Dense a = positive_definite<T>(n);
      expect_accepted<T>(a, on);
      expect_accepted<T>(triangle_of(a, Triangle::lower), on);
      expect_accepted<T>(covariance<T>(n, 8 * epsilon<T>), on);
    }
  });
  expect_accepted<T>(in_units(covariance<T>(order, 8 * epsilon<T>), 12));
}

TYPED_TEST(Unnamed, RefusesAnyOtherAndSaysWhatToName) {
  using T = TypeParam;
  expect_refused<T>(Dense(2, 2, [](Index i, Index j) { return i == j ? 2 : i < j; }), 2, "name the triangle");
  const Dense a = positive_definite<T>(order);
  on_every_grid(
      [&](const Context& on) { expect_refused<T>(triangle_of(a, Triangle::upper), 2, "entry (2, 1)", on); });
  expect_refused<T>(triangle_of(a, Triangle::lower, 7), 2, "name the triangle");
  expect_refused<T>(triangle_of(a, Triangle::lower, not_a_number), 1, "column 2; name the triangle");
  expect_refused<T>(Dense(order, order, [&](Index i, Index j) { return a(i, j) * std::pow(0.5, i); }), 2,
                    "entry (2, 1)");
}

TYPED_TEST(Unnamed, FindsASingleWrongEntryInAnyUnits) {
  using T = TypeParam;
  const double error = std::same_as<Real<T>, float> ? 1e-3 : 1e-5;
  for (const double decades : {0, 15}) {
    for (const auto& [i, j] : {std::pair<Index, Index>{40, 0}, {39, 40}, {5, 35}, {17, 16}}) {
      Dense a = covariance<T>(order, epsilon<T>);
      a(i, j) += error;
      expect_refused<T>(in_units(a, decades), std::max(i, j) + 1,
                        fmt::format("entry ({}, {})", std::max(i, j) + 1, std::min(i, j) + 1));
    }
  }
}

TYPED_TEST(Unnamed, JudgesIndefiniteMatricesWhateverTheirDiagonal) {
  using T = TypeParam;
  for (const double diagonal : {0.0, 1e-30, -1.0}) {
    for (const double noise : {0.0, epsilon<T>}) {
      Dense a = covariance<T>(order, noise / 100);
      for (Index k = 0; k < order; ++k) a(k, k) = k % 3 == 0 ? diagonal : 1;
      EXPECT_EQ(eigenvalues(a.on<T>(context())), eigenvalues(a.on<T>(context()), Triangle::lower));
      a(1, 22) += 0.01;
      expect_refused<T>(a, 23, "entry (23, 2)");
    }
  }
  expect_refused<T>(Dense(3, 3, [](Index i, Index j) { return i < j ? 1e-30 : 0; }), 2, "entry (2, 1)");
}

TYPED_TEST(Unnamed, TakesTheRoundingOfSinglePrecisionAndOfShortText) {
  using T = TypeParam;
  const auto saved = [](const char* format, double noise, double size = 1) {
    return mapped(size * covariance<T>(order, noise),
                  [=](double x) { return std::stod(fmt::format(fmt::runtime(format), x)); });
  };
  const Dense widened = mapped(covariance<T>(order, 1e-7), [](double x) { return static_cast<float>(x); });
  for (Dense a :
       {widened, widened + 0.1 * identity(order), saved("{:g}", 1e-9), saved("{:g}", 1e-9, 1e12),
        saved("{:.8g}", 1e-7), saved("{:.4f}", 1e-6, 30), saved("{:.3e}", 1e-8), saved("{:.12f}", 1e-13)}) {
    ASSERT_NE(a, with_op(Op::adjoint, a));
    expect_accepted<T>(a);
    EXPECT_EQ(find_asymmetry(a.on<T>(context())), std::nullopt);
    a(30, 20) = -a(30, 20) + a(0, 0).real() / 100;
    EXPECT_TRUE(find_asymmetry(a.on<T>(context())).has_value());
    EXPECT_THROW((void)cholesky(a.on<T>(context())), Error);
  }
}

TEST(UnnamedInDouble, ExactNumbersExcuseNoDifference) {
  const auto pair = [](double diagonal, double above, double below) {
    return diagonal * identity(2) +
           Dense(2, 2, [=](Index i, Index j) { return (i < j ? above : 0) + (i > j ? below : 0); });
  };
  for (const Dense& a : {pair(4, 1, 1.001), pair(4, 1.1, 1.2), pair(1e6, 1, 2), pair(5000, 1234, 1235),
                         pair(4, std::sqrt(2.0), std::sqrt(2.0) + 1e-9)})
    expect_refused<double>(a, 2, "entry (2, 1)");
}

TEST(UnnamedInDouble, TheRoundingOfLargeEntriesMayFallOnSmallOnes) {
  expect_accepted<double>(in_units(covariance<double>(order, 0), 3) + 1e-16 * random<double>(order, order));
}

TEST(UnnamedInDouble, NoTileTravelsForTheCheck) {
  on_every_grid([](const Context& on) {
    const auto bytes_sent = [&](const Dense& a, std::optional<Triangle> triangle) {
      Matrix<double> matrix = a.on<double>(on);
      const Index before = on.statistics().bytes_sent;
      (void)cholesky(std::move(matrix), triangle);
      return on.statistics().bytes_sent - before;
    };
    const Dense a = covariance<double>(70, 1e-15);
    for (const Dense& given : {a, in_units(a, 100), triangle_of(a, Triangle::lower)})
      EXPECT_EQ(bytes_sent(given, {}), bytes_sent(given, Triangle::lower));
  });
}

template <class T>
class UnnamedSymmetry : public testing::Test {};
using ComplexScalars = testing::Types<std::complex<float>, std::complex<double>>;
TYPED_TEST_SUITE(UnnamedSymmetry, ComplexScalars);

TYPED_TEST(UnnamedSymmetry, AComplexSymmetricMatrixNeedsItsName) {
  using T = TypeParam;
  const Dense half = random<T>(order, order);
  Dense a = half + with_op(Op::transpose, half) + 20.0 * identity(order);
  const Dense b = random<T>(order, 2);
  const auto solve = [&](const Dense& stored, const LdlOptions& options) {
    Matrix<T> x = b.on<T>(context());
    ldl(stored.on<T>(context()), options).solve(x);
    return solve_residual<T>(a, x, b);
  };
  const auto is_refused = [&](const Dense& stored, const LdlOptions& options, Index row, const char* text) {
    return fails_with([&] { solve(stored, options); }, ErrorKind::invalid_input, row, text);
  };
  const Dense lower = triangle_of(a, Triangle::lower);
  const Dense upper = triangle_of(a, Triangle::upper, not_a_number);
  EXPECT_TRUE(is_refused(a, {}, 1, "name the symmetry"));
  EXPECT_TRUE(is_refused(lower, {}, 1, "(1, 1) is not real; name the symmetry"));
  EXPECT_TRUE(is_refused(upper, {.triangle = Triangle::upper}, 1, "name the symmetry"));
  EXPECT_TRUE(is_refused(a, {.symmetry = Symmetry::hermitian}, 1, "name the triangle"));
  expect_refused<T>(lower, 1, "(1, 1) is not real");
  EXPECT_LT(solve(a, {.symmetry = Symmetry::symmetric}), lapack_bound);
  EXPECT_LT(solve(lower, {.symmetry = Symmetry::symmetric}), lapack_bound);
  EXPECT_LT(solve(upper, {.triangle = Triangle::upper, .symmetry = Symmetry::symmetric}), lapack_bound);

  for (Index k = 0; k < order; ++k) a(k, k) = a(k, k).real();
  EXPECT_TRUE(is_refused(a, {}, 2, "name the symmetry"));
  EXPECT_TRUE(is_refused(positive_definite<T>(order), {.symmetry = Symmetry::symmetric}, 2, "not symmetric"));
}

}  // namespace
}  // namespace tessera::test
