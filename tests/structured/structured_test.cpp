// The public calls on structured matrices, against dense copies.
#include "tessera/structured.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "io/builtin/test_matrix.hpp"
#include "tests/structured/schur_problems.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class StructuredOf : public testing::Test {};
TYPED_TEST_SUITE(StructuredOf, Scalars);

using Doubles = std::vector<double>;

Context with_default_tiles() {
  return Context(MPI_COMM_WORLD, {.device = device(), .grid_ranks = grid_ranks()});
}

template <Scalar T, Scalar Exact>
double error_of(LogDet<T> det, LogDet<Exact> exact) {
  return std::abs(det.log_abs - exact.log_abs) + std::abs(Dense::Value(det.sign) - Dense::Value(exact.sign));
}

TYPED_TEST(StructuredOf, ExpandsAndMultipliesAsItsDefinitionSays) {
  using T = TypeParam;
  for (const Example<T>& example : examples<T>(context(), 37)) {
    EXPECT_LT(norm(Norm::max, example.dense - example.matrix.dense()), 30 * epsilon<T>) << example.name;
    const Dense x = random<T>(example.matrix.size(), 19);
    const Dense product = multiply(example.matrix, x.on<T>(context()));
    EXPECT_LT(norm(Norm::max, example.dense * x - product), 100 * epsilon<T>) << example.name;
  }
}

TYPED_TEST(StructuredOf, EveryMethodGivesTheDeterminant) {
  using T = TypeParam;
  for (const Example<T>& example : examples<T>(context(), 41)) {
    const auto exact = log_det(example.dense);
    for (const Method method : {Method::schur, Method::fft, Method::pivoted}) {
      const StructuredLogDet<T> det = log_det(example.matrix, {method});
      EXPECT_LT(error_of<T>(det, exact), 1000 * epsilon<T>) << example.name << ' ' << name(method);
      EXPECT_EQ(det.method, method);
      EXPECT_TRUE(det.within_tolerance && !det.singular) << example.name << ' ' << name(method);
    }
  }
}

TYPED_TEST(StructuredOf, EveryMethodSolves) {
  using T = TypeParam;
  for (const Example<T>& example : examples<T>(context(), 26)) {
    for (const auto& [method, cols] :
         {std::pair{Method::schur, 1}, {Method::fft, 18}, {Method::pivoted, 2}}) {
      const Dense b = random<T>(example.matrix.size(), cols);
      Matrix<T> x = b.on<T>(context());
      EXPECT_LT(solve(example.matrix, x, {method}).residual, 30 * epsilon<T>)
          << example.name << ' ' << name(method);
      EXPECT_LT(solve_residual<T>(example.dense, x, b), lapack_bound) << example.name << ' ' << name(method);
    }
  }
}

// Panels of several leaves, composed by halves. The check covers the inverse.
TYPED_TEST(StructuredOf, FftAgreesWithSchurOnLongGenerators) {
  using T = TypeParam;
  const Index n = device() == Device::gpu ? 69000 : 8200;
  std::vector<T> column = values_of<T>(decaying<T>(n, 2, 1));
  std::vector<T> row = values_of<T>(decaying<T>(2 * n, 1, 2));
  const Context on = with_default_tiles();
  row[0] = column[0] = 2;
  const Structured<T> scalars = toeplitz<T>(on, std::span(column).first(n), std::span(row).first(n));
  row[1] = column[1];
  row[2] = column[n];
  row[3] = column[n + 1] = 2;
  const Structured<T> blocks =
      block_toeplitz<T>(on, column_major(column.data(), n, 2), column_major(row.data(), 2, n));
  for (const Structured<T>& a : {scalars, blocks}) {
    const StructuredLogDet<T> det = log_det(a, {Method::fft});
    // Each of up to 16 leaves' transforms scales all later pivots by a few ε.
    const double bound = 100 * static_cast<double>(n) * epsilon<T>;
    EXPECT_LT((error_of<T, T>(det, log_det(a, {.method = Method::schur, .check = false}))), bound);
    EXPECT_LT(det.error_estimate, 100 * bound);
  }
}

TEST(Structured, AutoTakesTheFastestMethodThatPasses) {
  const Context on = with_default_tiles();
  const Index ranks = std::ssize(grid_ranks());
  const Index large = device() == Device::gpu ? 400000 : 5000;  // for each rank
  for (const auto& [matrix, method] :
       {std::pair{io::TestMatrix("ising", 300), Method::schur},
        {io::TestMatrix("ising", large), ranks == 1 ? Method::fft : Method::schur},
        {io::TestMatrix("ising", large * ranks), Method::fft},
        {io::TestMatrix("legendre", 306), Method::pivoted}}) {
    const StructuredLogDet<double> det = log_det(matrix.structured<double>(on));
    EXPECT_EQ(det.method, method);
    EXPECT_LT(error_of<double>(det, matrix.log_det().value_or(LogDet<double>{})), 100 * det.error_estimate);
    EXPECT_TRUE(det.within_tolerance);
  }
}

TEST(Structured, TheCheckNoticesANearlySingularMinor) {
  const Structured<double> a = toeplitz<double>(context(), Doubles{1e-13, 1, 2, 3});
  EXPECT_FALSE(log_det(a, {Method::schur}).within_tolerance);
  EXPECT_TRUE(std::isnan(log_det(a, {.method = Method::schur, .check = false}).error_estimate));
  EXPECT_EQ(log_det(a, {.tolerance = 1e30}).sign, -1);
  EXPECT_LT(error_of<double>(log_det(a), LogDet<double>{-1, std::log(12)}), 1e-11);
}

TEST(Structured, SingularMatricesAreReported) {
  for (const Doubles& column : {Doubles(20, 0.5), Doubles(3, 0), Doubles{1, 1, 0, 0, 0}}) {
    const Structured<double> a = toeplitz<double>(context(), column);
    EXPECT_TRUE(log_det(a).singular) << column.size();
    const Dense b = random<double>(a.size(), 1);
    Matrix<double> x = b.on<double>(context());
    EXPECT_TRUE(fails_with([&] { solve(a, x); }, ErrorKind::singular));
    EXPECT_EQ(Dense(x), b);
  }
}

TEST(Structured, SmallestSizes) {
  const Structured<double> empty = toeplitz<double>(context(), Doubles{});
  Matrix<double> none(context(), 0, 3);
  EXPECT_EQ(error_of<double>(log_det(empty), LogDet<double>{}), 0);
  EXPECT_EQ(solve(empty, none).residual, 0);
  EXPECT_EQ(multiply(empty, none).cols(), 3);
  EXPECT_TRUE(schur_pivots(empty).empty());

  const Structured<double> one = hankel<double>(context(), Doubles{-4}, Doubles{-4});
  Matrix<double> no_columns(context(), 1, 0);
  EXPECT_LT(error_of<double>(log_det(one), LogDet<double>{-1, std::log(4)}), 1e-15);
  EXPECT_EQ(solve(one, no_columns).residual, 0);
  // The resultant of a constant c and a polynomial of degree 3 is c³.
  EXPECT_NEAR(log_det(sylvester<double>(context(), Doubles{2}, Doubles{5, 0, 1, 7})).log_abs, std::log(8),
              1e-15);
  EXPECT_NEAR(log_det(sylvester<double>(context(), Doubles{5, 0, 1, 7}, Doubles{2})).log_abs, std::log(8),
              1e-15);
}

// Each is s [4 1; 2 4] in some form, and x = (1, 1) solves for its row sums.
TEST(Structured, ExtremeScales) {
  for (const double s : {0x1p1000, 0x1p-1040}) {
    const Doubles b{1, 0, 0, s * 0x1p20};
    const Doubles g{4 * s, 2 * s, 0x1p-20, 0};
    for (const Structured<double>& a :
         {toeplitz<double>(context(), Doubles{4 * s, 2 * s}, Doubles{4 * s, s}),
          sylvester<double>(context(), Doubles{4 * s, s}, Doubles{2 * s, 4 * s}),
          from_generators(context(), column_major(g.data(), 2, 2), column_major(b.data(), 2, 2))}) {
      EXPECT_NEAR(log_det(a).log_abs, std::log(14) + 2 * std::log(s), 1e-12);
      EXPECT_EQ(schur_pivots(a), (Doubles{4 * s, 3.5 * s}));
      EXPECT_EQ(a.dense().gather(), (Doubles{4 * s, 2 * s, s, 4 * s}));
      Matrix<double> x =
          Dense(2, 1, [&](Index i, Index) { return (i == 0 ? 5 : 6) * s; }).on<double>(context());
      solve(a, x);
      for (const double entry : x.gather()) EXPECT_NEAR(entry, 1, 1e-14);
      EXPECT_NEAR(multiply(a, x).gather()[1] / s, 6, 1e-9);
    }
  }
  const auto apart = sylvester<double>(context(), Doubles{4e300, 1e300}, Doubles{2e-300, 4e-300});
  EXPECT_NEAR(log_det(apart).log_abs, std::log(14), 1e-12);
}

TEST(Structured, BadInputIsRefused) {
  const Context& on = context();
  const Doubles x{1, 2, 3, 4, 5, 6};
  const auto array = [&](Index rows, Index cols) { return column_major(x.data(), rows, cols); };
  const auto refused = [](const auto& make, ErrorKind kind, std::optional<Index> index, const char* text) {
    EXPECT_TRUE(fails_with([&] { (void)make(); }, kind, index, text));
  };
  constexpr auto input = ErrorKind::invalid_input;
  constexpr auto argument = ErrorKind::invalid_argument;
  refused([&] { return toeplitz<double>(on, Doubles{1, 2}, Doubles{1, not_a_number}); }, input, 2, "the row");
  refused([&] { return toeplitz<double>(on, Doubles{1, 2}, Doubles{3, 2}); }, input, 1, "differ");
  refused([&] { return toeplitz<double>(on, x, Doubles{1}); }, argument, {}, "square");
  refused([&] { return toeplitz<Dense::Value>(on, std::vector<Dense::Value>{{1, 1}}); }, input, 1, "real");
  refused([&] { return hankel<double>(on, x, x); }, input, 6, "must end with");
  refused([&] { return sylvester<double>(on, x, {}); }, argument, {}, "coefficient");
  refused([&] { return block_toeplitz(on, array(3, 2), array(2, 3)); }, argument, {}, "square blocks");
  refused([&] { return block_toeplitz(on, array(2, 2), array(2, 3)); }, argument, {}, "block row");
  refused([&] { return from_generators(on, array(3, 2), array(3, 1)); }, argument, {}, "generator B");
  if (on.ranks() > 1)
    refused([&] { return toeplitz<double>(on, Doubles{1.0 + on.rank()}); }, argument, {},
            "disagree on the column");

  const Structured<double> a = toeplitz<double>(on, x);
  Matrix<double> b(on, 5, 1);
  refused([&] { return solve(a, b); }, argument, {}, "must be 6 x 1");
  refused([&] { return log_det(a, {.tolerance = not_a_number}); }, argument, {}, "tolerance");
  b = Dense(6, 1, [](Index i, Index) { return i == 3 ? not_a_number : 0; }).on<double>(on);
  refused([&] { return solve(a, b); }, input, 4, "right-hand side");
}

}  // namespace
}  // namespace tessera::test
