#include <gtest/gtest.h>

#include <utility>

#include "tests/qr/checks.hpp"

namespace tessera::test {
namespace {

template <class T>
class QrOf : public testing::Test {};
TYPED_TEST_SUITE(QrOf, Scalars);

template <Scalar T>
void expect_stable(const Context& context, const Dense& a, Index tile_size = 0) {
  SCOPED_TRACE(testing::Message() << a.rows() << " x " << a.cols() << ", tile " << tile_size);
  Matrix<T> rounded = a.on<T>(context, tile_size);
  const Dense original = rounded;
  const Qr<T> factors = qr(std::move(rounded));
  expect_qr<T>(original, factors.thin_q(), factors.r());
}

// The last two take the reduction tree, on one CPU rank too.
TYPED_TEST(QrOf, FactorsAnyShape) {
  on_every_grid([](const Context& context) {
    for (const auto& [m, n] : {std::pair{0, 0},
                               {0, 5},
                               {5, 0},
                               {1, 1},
                               {1, 40},
                               {7, 7},
                               {33, 33},
                               {70, 37},
                               {37, 70},
                               {32, 48},
                               {530, 1},
                               {790, 19}}) {
      expect_stable<TypeParam>(context, random<TypeParam>(m, n));
    }
  });
}

// Panels of many elimination steps, on both sides of the condition number at which Cholesky QR gives up.
TYPED_TEST(QrOf, IsStableAtAnyCondition) {
  for (const double condition : {1e1, 1e3, 1e4, 1e6, 1e8, 1e9, 1e12, 1e16}) {
    SCOPED_TRACE(condition);
    expect_stable<TypeParam>(context(), with_condition<TypeParam>(190, 170, condition), 170);
    expect_stable<TypeParam>(context(), with_condition<TypeParam>(75, 75, condition), 33);
  }
}

TYPED_TEST(QrOf, IsStableInTheReductionTree) {
  on_every_grid([](const Context& context) {
    for (const double condition : {1e4, 1e8, 1e16})
      expect_stable<TypeParam>(context, with_condition<TypeParam>(520, 14, condition));
    expect_stable<TypeParam>(context, random<TypeParam>(520, 3) * random<TypeParam>(3, 14));
  });
}

// What remains of a constant matrix shrinks with each reflector, down through the subnormal numbers.
TYPED_TEST(QrOf, IsStableWithoutFullRank) {
  using T = TypeParam;
  const Dense constant(200, 140, [](Index, Index) { return 0.1; });
  const Dense gaps(60, 40, [a = random<T>(60, 40)](Index i, Index j) { return j % 3 == 0 ? 0 : a(i, j); });
  const double faint = std::sqrt(std::numeric_limits<Real<T>>::denorm_min());
  const Dense faint_columns(60, 40, [&](Index i, Index j) { return gaps(i, j) * (j % 3 == 1 ? faint : 1); });
  for (const Dense& a :
       {constant, gaps, faint_columns, Dense(40, 20), identity(35), random<T>(50, 5) * random<T>(5, 60)}) {
    for (const Index size : {32, 200}) expect_stable<T>(context(), a, size);
  }
  expect_stable<T>(context(), Dense(37, 35, [](Index, Index) { return 1; }), tile);
}

// Several panels of the greatest width share a tile, and their reflectors are nearly parallel.
TEST(Qr, IsStableWithWidePanels) {
  const Index n = device() == Device::gpu ? 2068 : 400;
  const Index tile_size = n - 20;
  expect_stable<double>(context(), minij(n), tile_size);
  expect_stable<double>(context(), Dense(n, n, [](Index, Index) { return 0.1; }), tile_size);
}

TYPED_TEST(QrOf, LeavesLapacksOwnReflectors) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const auto& [m, n] : {std::pair{40, 40}, {21, 40}, {520, 20}}) {
      const Dense a = random<T>(m, n);
      const Qr<T> factors = qr(a.on<T>(context));
      const LapackQr ours{factors.packed(), {factors.tau().begin(), factors.tau().end()}};
      expect_qr<T>(a, ours.thin_q(), ours.r());
      const Dense r = ours.times(Side::left, Op::adjoint, a);
      EXPECT_LT(scaled_residual<T>(r - triangle_of(ours.packed, Triangle::upper), norm(Norm::one, a)),
                lapack_bound);
      EXPECT_LT(norm(Norm::max, ours.packed - LapackQr::of(a).packed), 2000 * epsilon<T>);
    }
  });
}

// The first column needs no reflector, which LAPACK marks with a zero in tau.
TYPED_TEST(QrOf, AppliesAndFormsTheQOfAdoptedFactors) {
  using T = TypeParam;
  Dense a = random<T>(45, 35);
  for (Index i = 0; i < 45; ++i) a(i, 0) = i == 0 ? 1 : 0;
  const LapackQr lapack = LapackQr::of(a);
  std::vector<T> tau(35);
  std::ranges::transform(lapack.tau, tau.begin(), Dense::as<T>);
  ASSERT_EQ(tau[0], T{0});
  on_every_grid([&](const Context& context) {
    const Qr<T> factors = Qr<T>::from_factors(lapack.packed.on<T>(context), tau);
    EXPECT_LT(scaled_residual<T>(factors.full_q() - lapack.times(Side::left, Op::none, identity(45)), 1),
              lapack_bound);
    for (const Side side : {Side::left, Side::right}) {
      for (const Op op : {Op::none, Op::adjoint}) {
        const Dense c = side == Side::left ? random<T>(45, 19, 2) : random<T>(19, 45, 2);
        Matrix<T> product = c.on<T>(context, op == Op::none ? 21 : tile);
        factors.apply_q(side, op, product);
        EXPECT_LT(scaled_residual<T>(product - lapack.times(side, op, c), norm(Norm::one, c)), lapack_bound);
      }
    }
  });
}

TYPED_TEST(QrOf, GivesTheDeterminant) {
  using T = TypeParam;
  for (const Index n : {0, 1, 34, 35}) {
    const Dense a = random<T>(n, n);
    for (const Scaling scaling : {Scaling::none, Scaling::equilibrate}) {
      const auto [sign, log_abs] = qr(a.on<T>(context()), scaling).log_det();
      EXPECT_NEAR(log_abs, log_det(a).log_abs, 2000 * epsilon<T>);
      EXPECT_LT(std::abs(Dense::Value(sign) - log_det(a).sign), 2000 * epsilon<T>);
    }
  }
}

TEST(Qr, KeepsExtremeScalesInRange) {
  const Dense a = random<double>(50, 36);
  for (const double scale : {1e300, 1e160, 1e-160, 1e-300}) expect_stable<double>(context(), scale * a);
  for (const double scale : {1e30, 1e-30}) expect_stable<float>(context(), scale * a);

  // Each column is accurate at its own scale.
  const Dense up(36, 36,
                 [](Index i, Index j) { return i == j ? std::ldexp(1, j % 2 == 0 ? 990 : -990) : 0; });
  const Qr<double> factors = qr((a * up).on<double>(context()));
  expect_qr<double>(a, factors.thin_q(), factors.r() * inverse(up));

  const Dense subnormal(
      2, 2, [](Index i, Index j) { return 1e-310 * static_cast<double>(i == j ? 4 - i : 1 + i); });
  EXPECT_NEAR(qr(subnormal.on<double>(context())).log_det().log_abs, -1425.30017256331, 1e-10);
  const Dense huge(4, 1, [](Index, Index) { return 1e308; });
  EXPECT_TRUE(fails_with([&] { Qr(huge.on<double>(context())); }, ErrorKind::overflow, 1));
}

TEST(Qr, RefusesBadArguments) {
  using Z = std::complex<double>;
  Dense a = random<Z>(40, 20);
  const Qr<Z> factors = qr(a.on<Z>(context()));
  const auto is_refused = [](const std::function<void()>& call, const std::string& text) {
    return fails_with(call, ErrorKind::invalid_argument, {}, text);
  };
  Matrix<Z> c = a.on<Z>(context());
  EXPECT_TRUE(is_refused([&] { factors.apply_q(Side::right, Op::none, c); }, "must be 40 x 40"));
  EXPECT_TRUE(is_refused([&] { factors.apply_q(Side::left, Op::transpose, c); }, "not the transpose"));
  EXPECT_TRUE(is_refused([&] { static_cast<void>(factors.log_det()); }, "square"));
  EXPECT_TRUE(is_refused([&] { Qr(c.clone(), Scaling::equilibrate); }, "square"));
  EXPECT_TRUE(is_refused([&] { static_cast<void>(Qr<Z>::from_factors(c.clone(), {1})); }, "20 finite"));
  EXPECT_TRUE(is_refused([&] { qr(adjoint_of(a).on<Z>(context())).solve(c); }, "its adjoint"));

  a(37, 18) = not_a_number;
  c = a.on<Z>(context());
  EXPECT_TRUE(fails_with([&] { factors.apply_q(Side::left, Op::none, c); }, ErrorKind::invalid_input, 38));
  EXPECT_TRUE(fails_with([&] { factors.solve(c); }, ErrorKind::invalid_input, 38, "right-hand side"));
  EXPECT_TRUE(fails_with([&] { Qr(c.clone()); }, ErrorKind::invalid_input, 38, "row 38, column 19"));
}

TEST(Qr, LeavesATallMatrixWhereItIs) {
  on_every_grid([](const Context& context) {
    Matrix<double> a = random<double>(4000, 16).on<double>(context);
    const Index before = context.statistics().bytes_sent;
    const Qr<double> factors = qr(std::move(a));
    EXPECT_LT(context.statistics().bytes_sent - before, Index{sizeof(double)} * 4000 * 16 / 4);
  });
}

}  // namespace
}  // namespace tessera::test
