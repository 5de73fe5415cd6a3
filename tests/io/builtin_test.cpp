#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "io/builtin/test_matrix.hpp"
#include "tessera/error.hpp"

namespace tessera::test {
namespace {

template <Scalar T = double>
std::vector<T> entries_of(const io::TestMatrix& matrix) {
  const Index n = matrix.order();
  std::vector<T> values(static_cast<std::size_t>(n * n));
  matrix.blocks<T>()({}, column_major(values.data(), n, n));
  return values;
}

// Textbook elimination with partial pivoting, in extended precision.
LogDet<double> eliminate(const io::TestMatrix& matrix) {
  const std::vector<double> values = entries_of(matrix);
  std::vector<long double> wide(values.begin(), values.end());
  const Index n = matrix.order();
  const auto a = column_major(wide.data(), n, n);
  LogDet<double> det;
  for (Index k = 0; k < n; ++k) {
    const Index pivot = std::ranges::max_element(&a(k, k), &a(0, k) + n, {}, fabsl) - &a(0, k);
    if (a(pivot, k) == 0) return {0, -HUGE_VAL};
    for (Index j = k; j < n; ++j) std::swap(a(k, j), a(pivot, j));
    if ((pivot != k) != (a(k, k) < 0)) det.sign = -det.sign;
    det.log_abs += static_cast<double>(std::log(std::abs(a(k, k))));
    for (Index j = k + 1; j < n; ++j) {
      for (Index i = k + 1; i < n; ++i) a(i, j) -= a(i, k) / a(k, k) * a(k, j);
    }
  }
  return det;
}

LogDet<double> closed_form(std::string_view name, Index n) {
  return io::TestMatrix(name, n).log_det().value_or(LogDet<double>{NAN, NAN});
}

void expect_closed_form(std::string_view name, Index n, double tolerance = 1e-11) {
  SCOPED_TRACE(std::string(name) + ':' + std::to_string(n));
  const LogDet<double> expected = eliminate({name, n});
  EXPECT_EQ(closed_form(name, n).sign, expected.sign);
  if (expected.sign == 0) return;
  EXPECT_NEAR(closed_form(name, n).log_abs, expected.log_abs, tolerance);
}

TEST(BuiltIn, ClosedFormsMatchElimination) {
  for (const io::ToeplitzFamily& family : io::toeplitz_families()) {
    for (const Index n : {2, 4, 6, 30, 58, 100}) expect_closed_form(family.name, n);
    if (family.name == "legendre") continue;
    for (const Index n : {0, 1, 3, 5, 61}) expect_closed_form(family.name, n);
  }
  expect_closed_form("minij", 40);
  expect_closed_form("hilbert", 5);
}

// McCoy and Wu's expansion, with Glaisher's constant. Its next term is below 1e-25 here.
TEST(BuiltIn, IsingKeepsItsDigitsAtALargeOrder) {
  constexpr double n = 1e7;
  constexpr double glaisher = 1.2824271291006226369;
  const double expected =
      0.25 + std::numbers::ln2 / 12 - 3 * std::log(glaisher) - std::log(n) / 4 - 1 / (64 * n * n);
  EXPECT_NEAR(closed_form("ising", static_cast<Index>(n)).log_abs, expected, 1e-13);
}

TEST(BuiltIn, RandomEntriesAreUniformAndFollowTheSeed) {
  const std::vector<double> a = entries_of({"random", 200});
  const std::vector<double> b = entries_of({"random", 200, 1});
  const auto mean_product = [&](const double* x, const double* y) {
    return std::inner_product(x, x + 39000, y, 0.0) / 39000;
  };
  EXPECT_NEAR(std::ranges::min(a), -0.999, 0.001);
  EXPECT_NEAR(std::ranges::max(a), 0.999, 0.001);
  EXPECT_NEAR(mean_product(a.data(), a.data()), 1.0 / 3, 0.01);
  for (const double* other : {b.data(), &a[1], &a[200]}) EXPECT_NEAR(mean_product(a.data(), other), 0, 0.01);

  double entry = 0;
  io::TestMatrix("random", 1000).blocks<double>()({7, 9}, column_major(&entry, 1, 1));
  EXPECT_EQ(entry, a[7 + 9 * 200]);
}

TEST(BuiltIn, SymmetricMatricesAreHermitian) {
  for (const char* name : {"symmetric", "spd"}) {
    const auto values = entries_of<std::complex<float>>({name, 5});
    const auto a = column_major(values.data(), 5, 5);
    EXPECT_NE(a(1, 0).imag(), 0);
    for (Index k = 0; k < 25; ++k) EXPECT_EQ(a(k / 5, k % 5), std::conj(a(k % 5, k / 5)));
  }
}

TEST(BuiltIn, RefusesWhatItDoesNotHave) {
  for (const char* text :
       {"random", "random:", "random:-1", "random:1e3", "magic:3", "legendre:8", "legendre:0"}) {
    EXPECT_THROW(static_cast<void>(io::TestMatrix::parse(text)), Error) << text;
  }
}

}  // namespace
}  // namespace tessera::test
