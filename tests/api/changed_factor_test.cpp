// Update, downdate and extension of a Cholesky factorization.
#include <gtest/gtest.h>

#include <cmath>

#include "tessera/cholesky.hpp"
#include "tessera/dry_run.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class ChangedFactor : public testing::Test {};
TYPED_TEST_SUITE(ChangedFactor, Scalars);

Dense outer(const Dense& v) { return v * with_op(Op::adjoint, v); }

Dense piece_of(const Dense& a, Position corner, Index rows, Index cols) {
  return {rows, cols, [&](Index i, Index j) { return a(corner.row + i, corner.col + j); }};
}

// `size` is that of the largest matrix on the way.
template <Scalar T>
void expect_factors_of(const Dense& a, const Cholesky<T>& factors, double size) {
  const Dense l = factors.lower();
  EXPECT_LT(scaled_residual<T>(outer(l) - a, size), lapack_bound);
  for (Index k = 0; k < a.rows(); ++k) ASSERT_TRUE(l(k, k).real() > 0 && l(k, k).imag() == 0) << k;
  EXPECT_NEAR(factors.log_det().log_abs, log_det(a).log_abs,
              100 * static_cast<double>(a.rows()) * epsilon<T>);
  const double rcond = 1 / (norm(Norm::one, a) * norm(Norm::one, inverse(a)));
  EXPECT_GT(factors.rcond(), 0.99 * rcond);
  EXPECT_LT(factors.rcond(), 5 * rcond);
}

template <Scalar T>
void check_change(const Context& context, Index n, Index k, Triangle triangle, Index side = 0) {
  SCOPED_TRACE(testing::Message() << n << " x " << k);
  const Dense a = positive_definite<T>(n);
  const Dense v = random<T>(n, k, 2);
  const Dense sum = a + outer(v);
  Cholesky<T> factors = cholesky(triangle_of(a, triangle, 7).on<T>(context, side), triangle);
  factors.update(v.on<T>(context, 11));
  expect_factors_of(sum, factors, norm(Norm::one, sum));
  factors.downdate(v.on<T>(context));
  expect_factors_of(a, factors, norm(Norm::one, sum));
  const Dense packed = factors.packed();
  EXPECT_EQ(packed, triangle_of(packed, triangle, 7));
}

TYPED_TEST(ChangedFactor, GainsAndLosesAnyNumberOfColumns) {
  on_every_grid([](const Context& context) {
    for (const Index k : {0, 1, 3, 21, 100})
      check_change<TypeParam>(context, 53, k, k % 2 == 0 ? Triangle::lower : Triangle::upper);
    check_change<TypeParam>(context, 1, 2, Triangle::lower);
    check_change<TypeParam>(context, 9, 101, Triangle::upper);
  });
  for (const Index k : {1, 6}) check_change<TypeParam>(context(), 333, k, Triangle::lower, 300);
}

// The sum itself would round the ridge away. The factor's rounding counts against the ridge's root alone.
TYPED_TEST(ChangedFactor, KeepsARidgeFarBelowTheUpdate) {
  using T = TypeParam;
  const Index n = 130;
  const double ridge = epsilon<T> / 1024;
  for (const Index k : {5, 100}) {
    const Dense v = random<T>(n, k);
    Cholesky<T> factors = cholesky((ridge * identity(n)).on<T>(context()));
    factors.update(v.on<T>(context()));
    const double expected = static_cast<double>(n - k) * std::log(ridge) +
                            log_det(with_op(Op::adjoint, v) * v + ridge * identity(k)).log_abs;
    EXPECT_NEAR(factors.log_det().log_abs, expected, 4 * n * epsilon<T> / std::sqrt(ridge));
  }
}

TYPED_TEST(ChangedFactor, GrowsByBorders) {
  using T = TypeParam;
  const Dense a = positive_definite<T>(70);
  on_every_grid([&](const Context& context) {
    for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
      Cholesky<T> factors = cholesky(Matrix<T>(context, 0, 0), triangle);
      for (Index n = 0; const Index k : {13, 1, 0, 18, 38}) {
        const Dense corner = piece_of(a, {n, n}, k, k);
        const Matrix<T> border = piece_of(a, {0, n}, n, k).on<T>(context);
        k % 2 == 0 ? factors.extend(border, corner.on<T>(context, 5))
                   : factors.extend(border, triangle_of(corner, Triangle::upper, not_a_number).on<T>(context),
                                    Triangle::upper);
        n += k;
        expect_factors_of(piece_of(a, {}, n, n), factors, norm(Norm::one, a));
      }
    }
  });
}

TYPED_TEST(ChangedFactor, KeepsItsEquilibration) {
  using T = TypeParam;
  const Dense units(40, 40, [](Index i, Index j) { return i == j ? std::exp2(i - 20) : 0; });
  const Dense v = units * random<T>(40, 2, 2);
  const Dense a = units * positive_definite<T>(40) * units;
  Cholesky<T> factors = cholesky(piece_of(a, {}, 25, 25).on<T>(context()), {}, Scaling::equilibrate);
  factors.extend(piece_of(a, {0, 25}, 25, 15).on<T>(context()),
                 piece_of(a, {25, 25}, 15, 15).on<T>(context()));
  factors.update(v.on<T>(context()));
  const Dense x = random<T>(40, 1, 3);
  Matrix<T> b = ((a + outer(v)) * (inverse(units) * x)).on<T>(context());
  factors.solve(b);
  EXPECT_LT(norm(Norm::max, units * Dense(b) - x), 100 * epsilon<T>);
  EXPECT_GT(factors.rcond(), 0.05);
}

TYPED_TEST(ChangedFactor, StaysAsItWasAfterAFailure) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    Cholesky<T> factors = cholesky((4 * identity(40)).on<T>(context));
    for (const Index k : {2, 20, 100}) {
      Dense v(40, k);
      v(30, 0) = 3;
      v(20, k - 1) = 2;
      EXPECT_TRUE(
          fails_with([&] { factors.downdate(v.on<T>(context)); }, ErrorKind::not_positive_definite, 21));
    }
    Dense border(40, 3);
    border(7, 1) = 3;
    const Matrix<T> corner = identity(3).on<T>(context);
    EXPECT_TRUE(fails_with([&] { factors.extend(border.on<T>(context), corner); },
                           ErrorKind::not_positive_definite, 42));
    EXPECT_TRUE(fails_with(
        [&] { factors.extend(Matrix<T>(context, 40, 3), random<T>(3, 3).template on<T>(context)); },
        ErrorKind::invalid_input, is_complex<T> ? 1 : 2));
    EXPECT_TRUE(fails_with([&] { factors.update(corner); }, ErrorKind::invalid_argument, {}, "V is 3 x 3"));
    border(7, 1) = not_a_number;
    EXPECT_TRUE(fails_with([&] { factors.update(border.on<T>(context)); }, ErrorKind::invalid_input, 8));
    EXPECT_EQ(Dense(factors.packed()), 2 * identity(40));
    expect_factors_of(4 * identity(40), factors, 4);
  });
}

TEST(ChangeOfAFactor, TakesQuadraticWork) {
  const Index n = 4096;
  const Index k = 4;
  const DryRun dry_run({.device = Device::cpu, .grid = {1, 1}, .tile = 256});
  const auto filled = [&](Index rows, Index cols) {
    Matrix<double> a(dry_run.context(), rows, cols);
    a.fill([](Index, Index) { return 1; });
    return a;
  };
  Cholesky<double> factors = cholesky(filled(n, n));
  const Matrix<double> v = filled(n, k);
  const Matrix<double> corner = filled(k, k);
  const Forecast all = dry_run.forecast([&] {
    factors.update(v);
    factors.downdate(v);
    factors.extend(v, corner);
  });
  EXPECT_LT(all.ranks.front().flops, 8.0 * k * n * n);
}

}  // namespace
}  // namespace tessera::test
