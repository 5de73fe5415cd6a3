// Whether the error estimate can be believed, on seeded matrices from easy to hopeless.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <random>

#include "tessera/structured.hpp"
#include "tests/structured/families.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class EstimateOf : public testing::Test {};
TYPED_TEST_SUITE(EstimateOf, Scalars);

Context with_default_tiles() {
  return Context(MPI_COMM_WORLD, {.device = device(), .grid_ranks = grid_ranks()});
}

// Several ranks share few cores, and draw fewer.
template <Scalar T>
unsigned seeds() {
  const unsigned rounds = std::same_as<T, double> ? 24 : 6;
  return Families<T>::count * (context().ranks() == 1 ? rounds : 1);
}

// The exact log det of a drawn matrix, and the solutions for right-hand sides in the units of its rows.
template <Scalar T>
struct Reference {
  Dense b;
  Dense x;
  WideComplex log_det;

  Reference(typename Families<T>::Drawn a, Index cols) : b(random<T>(a.matrix.size(), cols)), x(b) {
    using Value = typename Families<T>::Value;
    const Index n = b.rows();
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < cols; ++j) {
        b(i, j) *= std::exp2(std::round(static_cast<double>(a.rows[i])));
        a.core[i].push_back(Value(Dense::as<T>(b(i, j))) * std::exp2(-a.rows[i]));
      }
    }
    log_det = eliminate_wide(a.core);
    for (Index i = 0; i < n; ++i) {
      log_det += (a.rows[i] + a.cols[i]) * std::numbers::ln2_v<Wide>;
      for (Index j = 0; j < cols; ++j)
        x(i, j) = Dense::Value(WideComplex(a.core[i][n + j]) * std::exp2(-a.cols[i]));
    }
  }

  [[nodiscard]] double error_of(const Dense& found) const {
    double largest = 0;
    for (Index j = 0; j < x.cols(); ++j) {
      const auto size = [&](const Dense& a) {
        return norm(Norm::max, Dense(a.rows(), 1, [&](Index i, Index) { return a(i, j); }));
      };
      largest = std::max(largest, size(found - x) / size(found));
    }
    return largest;
  }
};

// What a call returns, unless it fails in this way.
template <class Call>
auto unless(ErrorKind kind, const Call& call) -> std::optional<decltype(call())> {
  try {
    return call();
  } catch (const Error& error) {
    if (error.kind() != kind) throw;
    return std::nullopt;
  }
}

TYPED_TEST(EstimateOf, ADeterminantIsAboveItsErrorAndRarelyWarnsOfAGoodResult) {
  using T = TypeParam;
  const Context on = with_default_tiles();
  const double tolerance = std::sqrt(epsilon<T>);
  int good = 0;
  int good_but_warned = 0;
  int bad = 0;
  double worst_ratio = 0;
  for (unsigned seed = 0; seed < seeds<T>(); ++seed) {
    Families<T> source(on, seed);
    SCOPED_TRACE(source.name() + ", seed " + std::to_string(seed));
    const auto drawn = source.draw();
    const WideComplex exact = Reference<T>(drawn, 0).log_det;
    const StructuredLogDet<T> chosen = log_det(drawn.matrix);
    for (const Method method : {Method::automatic, Method::schur, Method::fft, Method::pivoted}) {
      const auto det = method == Method::automatic
                           ? chosen
                           : unless(ErrorKind::zero_pivot, [&] { return log_det(drawn.matrix, {method}); });
      if (!det || std::isinf(det->error_estimate)) continue;
      const double error = error_of_log<T>(*det, exact);
      EXPECT_LE(error, det->error_estimate) << name(method) << ", by " << name(det->method);
      worst_ratio = std::max(worst_ratio, error / det->error_estimate);
      EXPECT_TRUE(chosen.within_tolerance || chosen.error_estimate <= 10 * det->error_estimate)
          << name(method);
    }
    const double error = error_of_log<T>(chosen, exact);
    if (error <= tolerance / 100) ++good;
    if (error <= tolerance / 100 && !chosen.within_tolerance) ++good_but_warned;
    if (error > tolerance) ++bad;
    EXPECT_TRUE(error <= tolerance || !chosen.within_tolerance);
  }
  // In single precision the estimate's margin takes up much of the room below the tolerance.
  const int rarity = std::same_as<Real<T>, double> ? 20 : 4;
  if (on.ranks() == 1) EXPECT_LT(rarity * good_but_warned, good);
  if (on.ranks() == 1) EXPECT_GT(bad, 2) << "the families no longer test the warning";
  this->RecordProperty("good", good);
  this->RecordProperty("good_but_warned", good_but_warned);
  this->RecordProperty("bad", bad);
  this->RecordProperty("largest_error_over_estimate", std::to_string(worst_ratio));
}

TYPED_TEST(EstimateOf, ASolutionIsAboveItsError) {
  using T = TypeParam;
  const Context on = with_default_tiles();
  unsigned within_tolerance = 0;
  double worst_ratio = 0;
  for (unsigned seed = 0; seed < seeds<T>(); ++seed) {
    Families<T> source(on, seed);
    SCOPED_TRACE(source.name() + ", seed " + std::to_string(seed));
    const auto drawn = source.draw();
    const Reference<T> exact(drawn, seed % 4 == 0 ? 9 : 1);
    for (const Method method : {Method::automatic, Method::pivoted}) {
      Matrix<T> x = exact.b.template on<T>(on);
      const auto report = unless(ErrorKind::singular, [&] { return solve(drawn.matrix, x, {method}); });
      if (!report) continue;
      const double error = exact.error_of(x);
      EXPECT_LE(error, report->error_estimate) << name(method) << ", by " << name(report->method);
      worst_ratio = std::max(worst_ratio, error / report->error_estimate);
      if (method == Method::automatic && report->within_tolerance) ++within_tolerance;
    }
  }
  EXPECT_GT(2 * within_tolerance, seeds<T>());
  this->RecordProperty("largest_error_over_estimate", std::to_string(worst_ratio));
}

// Long enough for roundings to gather, for several leaves of `fft`, and for a check with few probes.
TEST(Estimate, IsAboveTheErrorOfLongDefiniteMatrices) {
  using std::numbers::pi;
  const Context on = with_default_tiles();
  std::mt19937_64 bits(2);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(bits);
  };
  for (int trial = 0; trial < (on.ranks() == 1 ? 20 : 4); ++trial) {
    std::vector<double> column(static_cast<std::size_t>(between(2100, 3500)));
    const double shape = between(0.1, 0.9);
    const double tiny = between(5e-9, 5e-8);
    for (double k = 0; double& entry : column) {
      const std::array entries{k == 0 ? shape : std::sin(pi * shape * k) / (pi * k),
                               std::exp(-k * k * shape / 100), tiny + std::pow(shape, k), k == 0 ? 1 : tiny};
      entry = entries[trial % 4];
      ++k;
    }
    column[0] += std::pow(10, -between(0, 8));
    if (trial % 4 == 3) column[static_cast<std::size_t>(2000 * shape)] = 0.4;
    const Wide exact = definite_log_det(column);
    for (const Method method : {Method::schur, Method::fft, Method::pivoted}) {
      const auto det = log_det(toeplitz<double>(on, column), {method});
      EXPECT_LE(error_of_log<double>(det, exact), det.error_estimate) << trial << ", " << name(method);
      EXPECT_LT(det.error_estimate, 1e-2) << trial << ", " << name(method);
    }
  }
}

// One null vector leaves only 1 / √n of the probe in its residual.
TEST(Estimate, NoticesASingleNullVectorOfALargeMatrix) {
  const Context default_tiles = with_default_tiles();
  for (const Index n : {2000, 4097}) {
    std::vector<double> column(n);
    column[0] = column[1] = 1;
    for (const Method method : {Method::automatic, Method::pivoted})
      EXPECT_TRUE(log_det(toeplitz<double>(default_tiles, column), {method}).singular) << n;
  }
}

// Among so many, some null vectors are nearly at right angles to the probe.
TEST(Estimate, CallsEverySylvesterMatrixWithACommonRootSingular) {
  const Context default_tiles = with_default_tiles();
  std::mt19937_64 bits(1);
  for (int trial = 0; trial < 600 / (default_tiles.ranks() == 1 ? 1 : 20); ++trial) {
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
    const Structured<double> a = sylvester<double>(default_tiles, f, with_the_root());
    for (const Method method : {Method::automatic, Method::pivoted})
      EXPECT_TRUE(log_det(a, {method}).singular) << "trial " << trial << ", " << name(method);
  }
}

TEST(Estimate, CoversTheDriftOfALongEliminationWithoutPivoting) {
  const Context default_tiles = with_default_tiles();
  std::vector<float> column(30000);
  for (int k = 0; k < 100; ++k) column[k] = std::ldexp(1.0F, -k);
  const double exact = static_cast<double>(column.size() - 1) * std::log(0.75);
  for (const Method method : {Method::schur, Method::fft}) {
    const auto det = log_det(toeplitz<float>(default_tiles, column), {.method = method});
    EXPECT_LT(std::abs(det.log_abs - exact), det.error_estimate) << name(method);
  }
}

}  // namespace
}  // namespace tessera::test
