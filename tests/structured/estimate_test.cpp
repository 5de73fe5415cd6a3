// Whether the error estimate can be believed, on seeded matrices from easy to hopeless.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "tessera/structured.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

using std::numbers::pi;

// The reference's own error is 2000 times smaller than that of dense elimination in double precision.
using Wide = long double;

struct Diagonals {
  std::vector<double> column;
  std::vector<double> row;
};

// Of the leading minor of order n, by elimination with partial pivoting.
Wide reference_det(const Diagonals& t, Index n) {
  std::vector<Wide> entries;
  std::vector<Wide*> rows;
  entries.reserve(n * n);
  for (Index i = 0; i < n; ++i) {
    rows.push_back(entries.data() + i * n);
    for (Index j = 0; j < n; ++j) entries.push_back(i >= j ? t.column[i - j] : t.row[j - i]);
  }
  Wide det = 1;
  for (Index k = 0; k < n; ++k) {
    const auto best = std::ranges::max_element(rows.begin() + k, rows.end(), {},
                                               [=](const Wide* row) { return std::abs(row[k]); });
    if (*best != rows[k]) det = -det;
    std::swap(*best, rows[k]);
    const Wide* pivot = rows[k];
    det *= pivot[k];
    for (Wide* row : std::span(rows).subspan(k + 1)) {
      const Wide multiplier = row[k] / pivot[k];
      for (Index j = k + 1; j < n; ++j) row[j] -= multiplier * pivot[j];
    }
  }
  return det;
}

class Families {
 public:
  explicit Families(unsigned seed) : bits_(seed), n_(static_cast<Index>(between(64, 192))) {}

  Diagonals gaussian() { return decaying_like(0); }
  Diagonals decaying() { return decaying_like(between(0.3, 2)); }

  Diagonals tiny_diagonal() {
    Diagonals t = gaussian();
    t.column[0] = t.row[0] = std::pow(10, -between(1, 14));
    return t;
  }

  // A minor is linear in its corner entry, which is moved close to the root.
  Diagonals nearly_singular_minor() {
    Diagonals t = gaussian();
    const auto k = static_cast<Index>(between(2, 60));
    t.column[k] = 0;
    const Wide at_zero = reference_det(t, k + 1);
    t.column[k] = 1;
    const Wide slope = reference_det(t, k + 1) - at_zero;
    t.column[k] = static_cast<double>(-at_zero / slope) + std::pow(10, -between(2, 14));
    return t;
  }

  Diagonals prolate() {
    const double band = between(0.2, 0.8);
    Diagonals t{{band + std::pow(10, -between(1, 13))}, {}};
    for (int k = 1; k < n_; ++k) t.column.push_back(std::sin(pi * band * k) / (pi * k));
    t.row = t.column;
    return t;
  }

  Diagonals fisher_hartwig() {
    const double a = between(-0.4, 2);
    const double b = between(-1.5, 1.5);
    Diagonals t{{1}, {1}};
    for (int k = 0; k + 1 < n_; ++k) {
      t.column.push_back(t.column.back() * (k - a - b) / (k + 1 + a - b));
      t.row.push_back(t.row.back() * (k - a + b) / (k + 1 + a + b));
    }
    return t;
  }

 private:
  double between(double low, double high) { return std::uniform_real_distribution(low, high)(bits_); }

  Diagonals decaying_like(double power) {
    std::normal_distribution<double> normal;
    Diagonals t;
    for (Index k = 0; k < n_; ++k) {
      t.column.push_back(normal(bits_) / std::pow(k + 1, power));
      t.row.push_back(normal(bits_) / std::pow(k + 1, power));
    }
    t.row[0] = t.column[0];
    return t;
  }

  std::mt19937_64 bits_;
  Index n_;
};

TEST(Estimate, IsNeverFarBelowTheErrorAndRarelyWarnsOfAGoodResult) {
  constexpr std::array families{
      &Families::gaussian, &Families::tiny_diagonal,  &Families::nearly_singular_minor,
      &Families::prolate,  &Families::fisher_hartwig, &Families::decaying};
  const Context default_tiles(MPI_COMM_WORLD, {.device = device()});
  int good = 0;
  int good_but_warned = 0;
  int bad = 0;
  double worst_ratio = 0;
  for (unsigned seed = 0; seed < 360; ++seed) {
    Families source(seed);
    const Diagonals t = (source.*families[seed % families.size()])();
    const Index n = std::ssize(t.column);
    const StructuredLogDet<double> det = log_det(toeplitz<double>(default_tiles, t.column, t.row));
    const Wide ratio = det.sign * std::exp(Wide{det.log_abs}) / reference_det(t, n);
    const auto error = static_cast<double>(std::abs(std::log(std::complex(ratio))));

    const double promised = std::max(det.error_estimate, static_cast<double>(n) * epsilon<double>);
    EXPECT_LE(error, 100 * promised) << "seed " << seed << ", by " << name(det.method);
    worst_ratio = std::max(worst_ratio, error / promised);
    const bool warned = !det.within_tolerance || det.singular;
    if (error <= 1e-9) ++good;
    if (error <= 1e-9 && warned) ++good_but_warned;
    if (error > 1e-6) ++bad;
    EXPECT_TRUE(warned || error <= 1e-6) << "seed " << seed;
  }
  EXPECT_LT(20 * good_but_warned, good);
  EXPECT_GT(bad, 10) << "the families no longer test the warning";
  RecordProperty("good", good);
  RecordProperty("good_but_warned", good_but_warned);
  RecordProperty("bad", bad);
  RecordProperty("largest_error_over_estimate", std::to_string(worst_ratio));
}

// One null vector leaves only 1 / √n of the probe in its residual.
TEST(Estimate, NoticesASingleNullVectorOfALargeMatrix) {
  const Context default_tiles(MPI_COMM_WORLD, {.device = device()});
  for (const Index n : {2000, 4097}) {
    std::vector<double> column(n);
    column[0] = column[1] = 1;
    EXPECT_TRUE(log_det(toeplitz<double>(default_tiles, column)).singular) << n;
  }
}

// Among so many, some null vectors are nearly at right angles to the probe.
TEST(Estimate, CallsEverySylvesterMatrixWithACommonRootSingular) {
  const Context default_tiles(MPI_COMM_WORLD, {.device = device()});
  std::mt19937_64 bits(1);
  for (int trial = 0; trial < 600; ++trial) {
    const double root = trial % 3 - 1;
    const auto with_the_root = [&] {
      std::vector<double> coefficients(12);
      for (std::size_t k = 0; k + 1 < coefficients.size(); ++k) {
        const double of_cofactor = 2 * static_cast<double>(bits() % 100) - 99;
        coefficients[k] += of_cofactor;
        coefficients[k + 1] -= root * of_cofactor;
      }
      return coefficients;
    };
    const std::vector<double> f = with_the_root();
    EXPECT_TRUE(log_det(sylvester<double>(default_tiles, f, with_the_root())).singular) << "trial " << trial;
  }
}

TEST(Estimate, CoversTheDriftOfALongEliminationWithoutPivoting) {
  const Context default_tiles(MPI_COMM_WORLD, {.device = device()});
  std::vector<float> column(30000);
  for (int k = 0; k < 100; ++k) column[k] = std::ldexp(1.0F, -k);
  const double exact = static_cast<double>(column.size() - 1) * std::log(0.75);
  for (const Method method : {Method::schur, Method::fft}) {
    const auto det = log_det(toeplitz<float>(default_tiles, column), {.method = method});
    EXPECT_LT(std::abs(det.log_abs - exact), 10 * det.error_estimate) << name(method);
  }
}

}  // namespace
}  // namespace tessera::test
