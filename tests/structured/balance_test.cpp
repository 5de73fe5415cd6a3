// Matrices that are well conditioned only once they are scaled. The methods are named, so that no dense one
// helps.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "tessera/structured.hpp"
#include "tests/structured/wide_reference.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class BalanceOf : public testing::Test {};
TYPED_TEST_SUITE(BalanceOf, Scalars);

constexpr std::array structured_methods{Method::automatic, Method::schur, Method::fft, Method::pivoted};

Context with_tiles_of(Index size) {
  return Context(MPI_COMM_WORLD, {.device = device(), .tile = size, .grid_ranks = grid_ranks()});
}

template <Scalar T>
void expect_log_det(const Structured<T>& a, WideComplex exact, double tolerance) {
  for (const Method method : structured_methods) {
    const StructuredLogDet<T> det = log_det(a, {method});
    EXPECT_LT(error_of_log<T>(det, exact), std::min(tolerance, det.error_estimate)) << name(method);
    EXPECT_TRUE(det.within_tolerance && !det.singular) << name(method) << ": " << det.error_estimate;
    EXPECT_LT(error_of_log<T>(log_det(a, {.method = method, .check = false}), exact), tolerance)
        << name(method);
  }
}

// Entry by entry.
template <Scalar T>
void expect_solution(const Structured<T>& a, const Dense& b, const Dense& exact, double tolerance) {
  for (const Method method : structured_methods) {
    Matrix<T> solution = b.on<T>(a.context());
    EXPECT_TRUE(solve(a, solution, {method}).within_tolerance) << name(method);
    const Dense x = solution;
    const Dense error(x.rows(), x.cols(), [&](Index i, Index j) { return x(i, j) / exact(i, j) - 1.0; });
    EXPECT_LT(norm(Norm::max, error), tolerance) << name(method);
  }
}

template <Scalar T>
Structured<T> tridiagonal(const Context& on, Index n, Real<T> below, Real<T> diagonal, Real<T> above) {
  std::vector<T> column{diagonal, below};
  std::vector<T> row{diagonal, above};
  column.resize(n);
  row.resize(n);
  return toeplitz<T>(on, column, row);
}

// The roots are s (1, 2, 3) and s (4, 5).
TYPED_TEST(BalanceOf, AResultantDoesNotDependOnTheUnknownsUnit) {
  using T = TypeParam;
  const bool single = epsilon<T> > 1e-10;
  for (const double s : single ? std::vector{48.0, 0x1p-30} : std::vector{1e4, 0x3p-200, 0x5p100}) {
    const Dense f(4, 1,
                  [&](Index k, Index) { return std::array{1.0, -6 * s, 11 * s * s, -6 * s * s * s}[k]; });
    const Dense g(3, 1, [&](Index k, Index) { return std::array{1.0, -9 * s, 20 * s * s}[k]; });
    const Structured<T> a = sylvester<T>(context(), f.on<T>(context()).gather(), g.on<T>(context()).gather());
    for (const Method method : structured_methods) {
      const StructuredLogDet<T> det = log_det(a, {method});
      EXPECT_LT(error_of_log<T>(det, std::log(Wide{144}) + 6 * std::log(Wide{s})), det.error_estimate);
      EXPECT_LT(det.error_estimate, 2e4 * epsilon<T>) << s << ' ' << name(method);
    }
  }
}

TYPED_TEST(BalanceOf, ATriangularMatrix) {
  using T = TypeParam;
  const Index n = 60;
  for (const Structured<T>& a :
       {tridiagonal<T>(context(), n, 2, 1, 0), tridiagonal<T>(context(), n, 0, 1, -3)})
    expect_log_det(a, 0, 10 * n * epsilon<T>);
}

// Its solution grows as the inverse's entries do.
TEST(Balance, ATriangularSystem) {
  for (const auto& [n, growth] : {std::pair{60, 2.0}, {700, 1.125}}) {
    const Dense ones(n, 1, [](Index, Index) { return 1; });
    const Dense sums(n, 1, [q = growth](Index i, Index) { return (std::pow(q, i + 1) - 1) / (q - 1); });
    expect_solution(tridiagonal<double>(with_tiles_of(128), n, -growth, 1, 0), ones, sums, 1e-11);
  }
}

// It is similar to tridiag(1, 0.75, 1), whose minors are sines. Unscaled, its multipliers overflow.
TEST(Balance, AnIndefiniteMatrixNeedsJustTheRightRate) {
  const Index n = 1500;
  const Wide angle = std::acos(Wide{0.375});
  const Wide minor = std::sin((n + 1) * angle) / std::sin(angle);
  const Structured<double> a = tridiagonal<double>(with_tiles_of(256), n, 9, 2.25, 1);
  const StructuredLogDet<double> det = log_det(a, {Method::pivoted});
  EXPECT_LT(error_of_log<double>(det, n * std::log(Wide{3}) + std::log(WideComplex(minor))),
            det.error_estimate);
  EXPECT_TRUE(det.within_tolerance);
}

// Balanced, it would have a solution whose entries span 2²⁹⁰.
TEST(Balance, IsLeftOutWhereItWouldSpoilASolution) {
  const Index n = 200;
  const Dense row_sums(n, 1, [](Index i, Index) { return 10 + (i > 0 ? 7.5 : 0) + (i + 1 < n ? 1 : 0); });
  expect_solution(tridiagonal<double>(context(), n, 7.5, 10, 1), row_sums,
                  Dense(n, 1, [](Index, Index) { return 1; }), 1e-13);
}

// toeplitz(ρᵏ) ⊗ [1 u / 2; u / 2 u²]
template <Scalar T>
Structured<T> two_channels(const Context& on, Index blocks, double rho, double u) {
  const Index n = 2 * blocks;
  std::vector<T> column;
  for (Index k = 0; k < 2 * n; ++k) {
    const Index block = k % n / 2;
    column.push_back(Dense::as<T>(std::pow(rho, block) * std::array{1.0, u / 2, u * u}[k % 2 + k / n]));
  }
  return block_toeplitz<T>(on, column_major(column.data(), n, 2),
                           HostArray<const T>{column.data(), 2, n, n, 1});
}

TEST(Balance, TwoChannelsInDifferentUnits) {
  expect_log_det(two_channels<double>(with_tiles_of(128), 300, 0.9, 1e7), 8591.43550716011L, 1e-9);
}

TYPED_TEST(BalanceOf, ChannelsInSolvesAndProducts) {
  using T = TypeParam;
  constexpr double u = 0x1p40;
  const Structured<T> a = two_channels<T>(context(), 20, 0.125, u);
  const Dense dense = a.dense();
  const auto in_units = [](double first, double second) {
    return Dense(
        40, 2, [=](Index i, Index j) { return (i % 2 == 0 ? first : second) * static_cast<double>(j + 1); });
  };
  expect_solution(a, dense * in_units(1, 1 / u), in_units(1, 1 / u), 100 * epsilon<T>);
  for (const Dense& x : {in_units(1, 1 / u), in_units(1, 1), in_units(1, 0), in_units(0, 1 / u)}) {
    const Dense exact = dense * x;
    const Dense product = multiply(a, x.on<T>(context()));
    const Dense error(40, 2, [&](Index i, Index j) { return product(i, j) / exact(i, j) - 1.0; });
    EXPECT_LT(norm(Norm::max, error), 30 * epsilon<T>);
  }
}

TEST(Balance, ChannelsThatNoEntryJoins) {
  const std::vector<double> column{2e30, 0, 1e30, 0, 0, 3, 0, 1};
  const Structured<double> a = block_toeplitz<double>(context(), column_major(column.data(), 4, 2),
                                                      HostArray<const double>{column.data(), 2, 4, 4, 1});
  for (const double first : {1.0, 1e-30, 1e40}) {
    const Dense x(4, 1, [=](Index i, Index) { return i % 2 == 0 ? first : 1; });
    expect_solution(a, Dense(a.dense()) * x, x, 1e-14);
  }
}

// Every row and every column already has an entry of size 1.
TEST(Balance, ChannelsThatTheLargestEntriesDoNotShow) {
  const std::vector<double> block{1, 0, 0, 1, 2e-100, 1e-100, 0, 1, 1};
  const auto array = column_major(block.data(), 3, 3);
  expect_log_det(block_toeplitz<double>(context(), array, array), std::log(Wide{1e-100}), 1e-12);
}

// L(g) L(b)ᵀ, where g grows and b falls.
TYPED_TEST(BalanceOf, Generators) {
  using T = TypeParam;
  const Index n = 40;
  std::vector<T> g;
  std::vector<T> b;
  for (Index k = 0; k < n; ++k) {
    g.push_back(Dense::as<T>(3 * std::pow(2.5, k)));
    b.push_back(Dense::as<T>(std::pow(-0.125, k) / 2));
  }
  expect_log_det(from_generators<T>(context(), column_major(g.data(), n, 1), column_major(b.data(), n, 1)),
                 n * std::log(Wide{1.5}), 10 * n * epsilon<T>);
}

TEST(Balance, KeepsASingularMatrixSingular) {
  const Structured<double> a = tridiagonal<double>(context(), 20, 9, 3, 1);
  EXPECT_TRUE(log_det(a).singular);
  EXPECT_TRUE(log_det(a, {Method::pivoted}).singular);
  for (const bool check : {true, false}) {
    EXPECT_TRUE(fails_with([&] { (void)log_det(a, {.method = Method::schur, .check = check}); },
                           ErrorKind::zero_pivot, 2));
  }
}

}  // namespace
}  // namespace tessera::test
