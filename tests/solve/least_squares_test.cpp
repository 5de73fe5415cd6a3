// `solve` of tall and wide matrices.
#include <gtest/gtest.h>

#include <cmath>

#include "tessera/qr.hpp"
#include "tessera/solve.hpp"
#include "tests/solve/problems.hpp"

namespace tessera::test {
namespace {

template <class T>
class Rectangular : public testing::Test {};
TYPED_TEST_SUITE(Rectangular, Scalars);

// The x of least squares under the constraints C x = d, from LAPACK's solution of Lagrange's equations.
Dense constrained_fit(const Dense& a, const Dense& b, const Dense& c, const Dense& d) {
  const Index n = a.cols();
  const Index order = n + c.rows();
  const Dense gram = with_op(Op::adjoint, a) * a;
  const Dense moments = with_op(Op::adjoint, a) * b;
  const Dense lagrange(order, order, [&](Index i, Index j) -> Dense::Value {
    if (i < n) return j < n ? gram(i, j) : std::conj(c(j - n, i));
    return j < n ? c(i - n, j) : 0;
  });
  const Dense all = inverse(lagrange) *
                    Dense(order, 1, [&](Index i, Index) { return i < n ? moments(i, 0) : d(i - n, 0); });
  return {n, 1, [&](Index i, Index) { return all(i, 0); }};
}

Dense stacked(const Dense& top, const Dense& bottom) {
  return {top.rows() + bottom.rows(), top.cols(),
          [&](Index i, Index j) { return i < top.rows() ? top(i, j) : bottom(i - top.rows(), j); }};
}

// Heavy rows act as constraints. They come last, and some have zeros where the others do not.
TYPED_TEST(Rectangular, HonoursLightRowsBesideHeavyOnes) {
  using T = TypeParam;
  constexpr Index n = 19;
  const Dense light = random<T>(70, n);
  const Dense b = random<T>(70, 1, 2);
  const Dense full = random<T>(3, n, 3);
  const Dense pins(3, n, [&](Index i, Index j) { return j == 5 + 6 * i || j == 6 + 6 * i ? full(i, j) : 0; });
  const Dense d = random<T>(3, 1, 4);
  const bool single = std::same_as<Real<T>, float>;
  for (const Dense& heavy : {full, pins}) {
    for (const double weight : {single ? 0x1p15 : 0x1p35, single ? 0x1p30 : 0x1p80}) {
      for (const double spread : {0.0, decades<T> / 2}) {
        SCOPED_TRACE(testing::Message() << "weight " << weight << ", units " << spread);
        const Dense cols = units(n, spread, 5);
        const Matrix<T> a = (stacked(light, weight * heavy) * cols).template on<T>(context());
        const Dense exact = constrained_fit(light, b, heavy, d);
        const Matrix<T> right = stacked(b, weight * d).template on<T>(context());
        Matrix<T> x = right.clone();
        const DenseSolve report = solve(a, x);
        EXPECT_LT(relative_error(cols * x, exact), 200 * epsilon<T>);
        EXPECT_LT(report.error_bound, 1e4 * epsilon<T>);
        Matrix<T> y = right.clone();
        qr(a.clone()).solve(y);
        EXPECT_LT(relative_error(cols * y, exact), 2e4 * epsilon<T>);
      }
    }
  }
}

TEST(Rectangular, PinsALine) {
  on_every_grid([](const Context& context) {
    const Dense a = by_rows(5, 2, {1, 0, 1, 1, 1, 2, 1, 3, 1e12, 5e12});
    const Dense x = least_squares(a.on<double>(context), column({1, 3, 2, 5, 7e12}).on<double>(context));
    EXPECT_LT(worst_entry_error(x, column({53.0 / 54, 65.0 / 54})), 1e-14);
  });
  const Matrix<double> square = by_rows(2, 2, {1, 1e20, 1, 1}).on<double>(context());
  Matrix<double> b = column({1e20, 2}).on<double>(context());
  EXPECT_LT(worst_entry_error(least_squares(square, b), ones(2)), 1e-15);
  qr(square.clone()).solve(b);
  EXPECT_LT(worst_entry_error(b, ones(2)), 1e-15);
}

TYPED_TEST(Rectangular, FindsTheLeastNormWhateverTheUnitsOfTheEquations) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense plain = random<T>(18, 50);
    const Dense exact = with_op(Op::adjoint, plain) * random<T>(18, 3, 2);
    const Dense a = units(18, decades<T>, 3) * plain;
    Matrix<T> x = (a * exact).template on<T>(context);
    const DenseSolve report = solve(a.template on<T>(context), x);
    EXPECT_LT(relative_error(x, exact), 30 * epsilon<T>);
    EXPECT_LT(report.error_bound, 1000 * epsilon<T>);
  });
}

// Polynomials of rising degree, on nodes and with values that single precision holds exactly.
TEST(Rectangular, RefusesAFitWithNoDigitAndBoundsTheOthers) {
  int refused = 0;
  for (Index terms = 2; terms <= 13; ++terms) {
    const Matrix<float> a = Dense(40, terms, [](Index i, Index j) {
                              return std::pow(static_cast<double>(i) / 32, j);
                            }).on<float>(context());
    Matrix<float> x = random<float>(40, 1).on<float>(context());
    const Dense exact = least_squares(Dense(a).on<double>(context()), Dense(x).on<double>(context()));
    try {
      const double bound = solve(a, x).error_bound;
      EXPECT_LE(relative_error(x, exact), std::min(bound, 0.3)) << terms;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::singular);
      EXPECT_GT(terms, 8);
      ++refused;
    }
  }
  EXPECT_GE(refused, 2);
}

TEST(Rectangular, NamesTheDependentColumnDespiteWeights) {
  Dense a = random<double>(30, 6);
  for (Index i = 0; i < 30; ++i) a(i, 3) = a(i, 0) - 2.0 * a(i, 2);
  for (Index j = 0; j < 6; ++j) a(29, j) *= 0x1p70;
  Matrix<double> b = ones(30).on<double>(context());
  EXPECT_TRUE(fails_with([&] { solve(a.on<double>(context()), b); }, ErrorKind::singular, 4, "column 4"));
  EXPECT_EQ(Dense(b), ones(30));
}

TEST(Rectangular, GivesZeroWhereTheColumnsExplainNothing) {
  const Matrix<double> a = by_rows(4, 2, {.1, .3, .1, .3, .7, .2, .7, .2}).on<double>(context());
  EXPECT_LT(norm(Norm::max, Dense(least_squares(a, column({1, -1, 3, -3}).on<double>(context())))), 1e-14);
  EXPECT_EQ(Dense(least_squares(a, Matrix<double>(context(), 4, 1))), Dense(2, 1));
}

}  // namespace
}  // namespace tessera::test
