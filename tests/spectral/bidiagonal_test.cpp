#include "tessera/bidiagonal.hpp"

#include <gtest/gtest.h>

#include <array>
#include <tuple>

#include "tests/spectral/reduction_checks.hpp"

namespace tessera::test {
namespace {

template <Scalar T>
void expect_bidiagonalization(const Context& context, const Dense& a, Index tile_size = 0) {
  SCOPED_TRACE(testing::Message() << a.rows() << " x " << a.cols());
  const Bidiagonal<T> factors = bidiagonal(a.on<T>(context, tile_size));
  const Index count = std::min(a.rows(), a.cols());
  ASSERT_EQ(std::ssize(factors.diagonal()), count);
  ASSERT_EQ(std::ssize(factors.off_diagonal()), std::max<Index>(count - 1, 0));
  EXPECT_EQ(factors.triangle(), a.rows() >= a.cols() ? Triangle::upper : Triangle::lower);
  expect_reduction<T>(a, factors.thin_q(), square_b(factors), factors.thin_p());
}

template <class T>
class Bidiagonalize : public testing::Test {};
TYPED_TEST_SUITE(Bidiagonalize, Scalars);

TYPED_TEST(Bidiagonalize, TakesTinyAndRaggedShapes) {
  for (const auto [m, n] :
       {Position{0, 0}, {3, 0}, {0, 3}, {1, 1}, {5, 1}, {1, 5}, {2, 2}, {33, 33}, {34, 49}})
    expect_bidiagonalization<TypeParam>(context(), random<TypeParam>(m, n));
}

TYPED_TEST(Bidiagonalize, RunsOnEveryGrid) {
  on_every_grid([](const Context& context) {
    expect_bidiagonalization<TypeParam>(context, random<TypeParam>(230, 203), 72);
  });
}

TYPED_TEST(Bidiagonalize, TakesDegenerateMatrices) {
  for (const Dense& a : degenerate_matrices(70, 75)) expect_bidiagonalization<TypeParam>(context(), a, 40);
}

TYPED_TEST(Bidiagonalize, AppliesWhatItForms) {
  using T = TypeParam;
  const Dense a = random<T>(40, 50);
  const Bidiagonal<T> factors = bidiagonal(a.on<T>(context(), 24));
  const Dense q = factors.full_q();
  const Dense p = factors.full_p();
  const Dense b = square_b(factors);
  expect_reduction<T>(a, q, Dense(40, 50, [&](Index i, Index j) { return j < 40 ? b(i, j) : 0; }), p);
  for (const Op op : {Op::none, Op::adjoint}) {
    Matrix<T> c = a.on<T>(context());
    factors.apply_q(Side::left, op, c);
    factors.apply_p(Side::right, op, c);
    EXPECT_LT(scaled_residual<T>(with_op(op, q) * a * with_op(op, p) - c, norm(Norm::one, a)), lapack_bound);
  }
}

TEST(BidiagonalForm, TakesAVeryTallMatrix) {
  on_every_grid([](const Context& context) {
    expect_bidiagonalization<double>(context, random<double>(900, 35), 100);
  });
}

// The columns (3, 4) and (0, 5) give |B| = [5 4; 0 3].
TEST(BidiagonalForm, TakesAnyScale) {
  for (const double s : {1e300, 1e-300}) {
    const Dense a(2, 2, [&](Index i, Index j) { return s * std::array{3, 4, 0, 5}.at(i + 2 * j); });
    const auto factors = bidiagonal(a.on<double>(context()));
    EXPECT_NEAR(std::abs(factors.diagonal()[0]) / s, 5, 1e-14);
    EXPECT_NEAR(std::abs(factors.diagonal()[1]) / s, 3, 1e-14);
    EXPECT_NEAR(std::abs(factors.off_diagonal()[0]) / s, 4, 1e-14);
  }
}

TEST(BidiagonalForm, RefusesBadInput) {
  using Z = std::complex<double>;
  const auto reducing = [](const Dense& a) { return [a] { std::ignore = bidiagonal(a.on<Z>(context())); }; };
  Dense a = random<Z>(20, 30);
  const Bidiagonal<Z> factors = bidiagonal(a.on<Z>(context()));
  Matrix<Z> c = a.on<Z>(context());
  EXPECT_TRUE(fails_with([&] { factors.apply_p(Side::left, Op::none, c); }, ErrorKind::invalid_argument));
  EXPECT_TRUE(
      fails_with([&] { factors.apply_q(Side::left, Op::transpose, c); }, ErrorKind::invalid_argument));
  a(17, 25) = not_a_number;
  EXPECT_TRUE(fails_with(reducing(a), ErrorKind::invalid_input, 18));
  EXPECT_TRUE(fails_with(reducing(Dense(4, 1, [](Index, Index) { return 1e308; })), ErrorKind::overflow, 1));
}

}  // namespace
}  // namespace tessera::test
