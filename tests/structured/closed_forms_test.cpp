// Structured matrices whose determinants are known exactly. A * marks those with singular leading minors.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "tessera/structured.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

using std::numbers::pi;
using Value = std::complex<double>;
using Polynomial = std::vector<double>;

constexpr Index n = 62;
constexpr double order = n;

// `exact` is a logarithm of the determinant.
template <Scalar T>
void expect_det(const Structured<T>& a, Value exact, double tolerance = 1e-11) {
  const auto error_of = [&](const LogDet<T>& det) {
    return std::abs(Value(det.sign) * std::exp(det.log_abs - exact) - 1.0);
  };
  const StructuredLogDet<T> pivoted = log_det(a, {.method = Method::pivoted});
  EXPECT_LT(error_of(pivoted), tolerance);
  EXPECT_FALSE(pivoted.singular);
  const StructuredLogDet<T> chosen = log_det(a);
  EXPECT_LT(error_of(chosen), std::max(tolerance, chosen.error_estimate)) << name(chosen.method);
  EXPECT_LT(chosen.error_estimate, 1e4 * tolerance) << name(chosen.method);
}

// T(i, j) = diagonal(i − j)
template <class Diagonals>
auto toeplitz_of(Index size, const Diagonals& diagonal) {
  using T = decltype(diagonal(0.0));
  std::vector<T> column;
  std::vector<T> row;
  for (Index k = 0; k < size; ++k) {
    column.push_back(diagonal(static_cast<double>(k)));
    row.push_back(diagonal(static_cast<double>(-k)));
  }
  return toeplitz<T>(context(), column, row);
}

Structured<double> banded(Index size, double below, double on, double above) {
  return toeplitz_of(size, [=](double k) {
    if (k == 0) return on;
    return (k == 1 ? below : 0) + (k == -1 ? above : 0);
  });
}

// The sum of term(l) for l = first, ..., end − 1.
Value sum(Index first, Index end, const std::function<Value(double)>& term) {
  std::complex<long double> total = 0;
  for (Index l = first; l < end; ++l) total += term(static_cast<double>(l));
  return Value(total);
}

Value log_of(double x) { return std::log(Value(x)); }

double kms(double k) { return k > 0 ? std::pow(0.7, k) : std::pow(-0.4, -k); }

// With a diagonal of ones, Barnes's functions reduce to a product.
Value fisher_hartwig_log_det(double a, Value b) {
  return sum(1, n,
             [=](double l) { return (order - l) * std::log(l * (l + 2 * a) / ((l + a + b) * (l + a - b))); });
}

template <class T>
Structured<T> fisher_hartwig(double a, T b) {
  return toeplitz_of(n, [=](double k) {
    const T side = k > 0 ? b : -b;
    T entry = 1;
    for (int l = 0; l < std::abs(k); ++l) entry *= (l - a - side) / (l + 1 + a - side);
    return entry;
  });
}

Polynomial binomial(Index degree, double constant) {
  Polynomial p(degree + 1);
  p.front() = 1;
  p.back() = -constant;
  return p;
}

// xᵐ − 1, divided by the cyclotomic polynomials of m's other divisors.
Polynomial cyclotomic(Index m) {
  Polynomial p = binomial(m, 1);
  for (Index d = 1; d < m; ++d) {
    if (m % d != 0) continue;
    const Polynomial divisor = cyclotomic(d);
    const std::size_t terms = p.size() - divisor.size() + 1;
    for (std::size_t i = 0; i < terms; ++i) {
      for (std::size_t j = 1; j < divisor.size(); ++j) p[i + j] -= p[i] * divisor[j];
    }
    p.resize(terms);
  }
  return p;
}

TEST(ClosedForm, KacMurdockSzego) { expect_det(toeplitz_of(n, kms), (order - 1) * std::log(1.28)); }

TEST(ClosedForm, Tridiagonal) {
  const double root = std::sqrt(17.0);
  expect_det(banded(n, 2, 3, -1),
             std::log((std::pow((3 + root) / 2, n + 1) - std::pow((3 - root) / 2, n + 1)) / root));
}

TEST(ClosedForm, TridiagonalOnes) {  // *
  for (const Index size : {60, 61}) expect_det(banded(size, 1, 1, 1), 0);
  for (const Index size : {63, 64}) expect_det(banded(size, 1, 1, 1), log_of(-1));
  for (const Index size : {62, 65}) EXPECT_TRUE(log_det(banded(size, 1, 1, 1)).singular);
}

TEST(ClosedForm, TridiagonalWithAZeroDiagonal) {  // *
  expect_det(banded(n, 2, 0, -2), order / 2 * std::log(4));
  expect_det(banded(n, 1, 0, 1), order / 2 * log_of(-1));
}

TEST(ClosedForm, ThreeValues) {  // *
  const double above = 1;
  const double below = -1.01;
  const auto diagonal = [=](double k) { return (k > 0 ? below : 0) + (k < 0 ? above : 0); };
  expect_det(toeplitz_of(n, diagonal),
             log_of((above * std::pow(-below, n) - below * std::pow(-above, n)) / (above - below)));
}

TEST(ClosedForm, Distance) {  // *
  expect_det(toeplitz_of(n, [](double k) { return std::abs(k); }), log_of(-(order - 1) * std::exp2(n - 2)));
}

TEST(ClosedForm, FisherHartwig) {
  expect_det(fisher_hartwig(0.3, 0.2), fisher_hartwig_log_det(0.3, 0.2));
  expect_det(fisher_hartwig(0.25, Value(0.1, 0.3)), fisher_hartwig_log_det(0.25, {0.1, 0.3}));
  expect_det(fisher_hartwig(1.5, 0.4), fisher_hartwig_log_det(1.5, 0.4), 1e-10);
  expect_det(fisher_hartwig(0.2, 1.4), fisher_hartwig_log_det(0.2, 1.4), 1e-10);
}

TEST(ClosedForm, CriticalIsing) {
  expect_det(toeplitz_of(n, [](double k) { return 1 / (pi * (k + 0.5)); }),
             order * std::log(2 / pi) +
                 sum(1, n, [](double l) { return (l - order) * std::log1p(-0.25 / (l * l)); }));
}

TEST(ClosedForm, CauchyToeplitz) {
  expect_det(toeplitz_of(n, [](double k) { return 1 / (k + 0.3); }),
             fisher_hartwig_log_det(0, 0.3) - order * std::log(0.3));
}

// The symbol exp(a z + b / z).
TEST(ClosedForm, StrongSzegoLimit) {
  const double a = 0.8;
  const double b = -0.5;
  const auto coefficient = [=](double k) {
    const auto term = [=](double l) {
      return std::pow(a * b, l) / (std::tgamma(l + 1) * std::tgamma(l + std::abs(k) + 1));
    };
    return std::pow(k > 0 ? a : b, std::abs(k)) * sum(0, 20, term).real();
  };
  expect_det(toeplitz_of(n, coefficient), a * b);
}

TEST(ClosedForm, SkewCirculant) {  // *
  const auto c = [](double k) { return std::sin(k * k); };
  const auto eigenvalue = [=](double j) {
    return sum(0, n, [=](double k) {
      return c(k) * std::polar(1.0, pi * std::fmod(k * (2 * j + 1), 2 * order) / order);
    });
  };
  expect_det(toeplitz_of(n, [=](double k) { return k >= 0 ? c(k) : -c(order + k); }),
             sum(0, n, [=](double j) { return std::log(eigenvalue(j)); }));
}

TEST(ClosedForm, CyclicShift) {  // *
  for (const Index shift : {Index{7}, Index{12}, n / 2}) {
    const auto diagonal = [=](double k) { return (static_cast<Index>(k) - shift) % n == 0 ? 1.0 : 0.0; };
    expect_det(toeplitz_of(n, diagonal), log_of(std::pow(-1, n - std::gcd(n, shift))));
  }
}

TEST(ClosedForm, GaussianKernel) {
  expect_det(toeplitz_of(n, [](double k) { return std::exp2(-k * k); }),
             sum(1, n, [](double j) { return (order - j) * std::log1p(-std::exp2(-2 * j)); }));
}

TEST(ClosedForm, Legendre) {  // *
  for (const Index p : {3, 101, 211}) {
    std::vector<double> symbols(p, -1);
    for (Index root = 0; root < p; ++root) symbols[root * root % p] = root == 0 ? 0 : 1;
    expect_det(toeplitz_of(p - 1, [&](double k) { return symbols[(static_cast<Index>(k) + p) % p]; }),
               static_cast<double>(p - 3) / 2 * std::log(p));
  }
}

TEST(ClosedForm, ResultantOfBinomials) {
  const double a = 1.25;
  const double b = -0.75;
  for (const auto& [m, k] : {std::pair{21, 35}, {30, 19}, {1, 40}}) {
    const int d = std::gcd(m, k);
    expect_det(sylvester<double>(context(), binomial(m, a), binomial(k, b)),
               log_of(std::pow(-1, m) * std::pow(std::pow(b, m / d) - std::pow(a, k / d), d)));
  }
}

TEST(ClosedForm, ResultantOfCyclotomicPolynomials) {
  expect_det(sylvester<double>(context(), cyclotomic(105), cyclotomic(21)), 12 * std::log(5));
  expect_det(sylvester<double>(context(), cyclotomic(63), cyclotomic(7)), 6 * std::log(3));
  expect_det(sylvester<double>(context(), cyclotomic(55), cyclotomic(21)), 0);
}

TEST(ClosedForm, KroneckerProduct) {  // *
  constexpr Index m = 3;
  constexpr Index blocks = 21;
  constexpr std::array<std::array<double, m>, m> a{{{0, 2, 1}, {1, 1, 0}, {3, 0, 1}}};  // det −5
  std::vector<double> column(blocks * m * m);
  std::vector<double> row(column.size());
  const HostArray<double> down = column_major(column.data(), blocks * m, m);
  const HostArray<double> across = column_major(row.data(), m, blocks * m);
  for (Index i = 0; i < blocks * m; ++i) {
    const Index block = i / m;
    for (Index j = 0; j < m; ++j) {
      down(i, j) = kms(static_cast<double>(block)) * a[i % m][j];
      across(j, i) = kms(static_cast<double>(-block)) * a[j][i % m];
    }
  }
  expect_det(block_toeplitz<double>(context(), down, across),
             m * (blocks - 1) * std::log(1.28) + double{blocks} * log_of(-5));
}

TEST(ClosedForm, Hilbert) {
  const auto log_superfactorial = [](Index end) {
    return sum(1, end, [](double l) { return std::lgamma(l + 1); });
  };
  for (const auto& [size, tolerance] : {std::pair{4, 1e-11}, {5, 1e-9}, {6, 1e-8}}) {
    std::vector<double> entries;
    for (int k = 1; k < 2 * size; ++k) entries.push_back(1.0 / k);
    expect_det(hankel<double>(context(), std::span(entries).first(size), std::span(entries).last(size)),
               4.0 * log_superfactorial(size) - log_superfactorial(Index{2} * size), tolerance);
  }
}

// L(g) L(b)ᵀ has the generators g and b, and triangular factors.
TEST(ClosedForm, ProductOfTriangles) {
  std::vector<double> g;
  std::vector<double> b;
  for (Index k = 0; k < n; ++k) {
    g.push_back(3 * std::pow(0.5, k));
    b.push_back(-std::pow(-0.6, k) / 2);
  }
  expect_det(from_generators<double>(context(), column_major(g.data(), n, 1), column_major(b.data(), n, 1)),
             order * log_of(-1.5));
}

}  // namespace
}  // namespace tessera::test
