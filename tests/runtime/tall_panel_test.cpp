// LU panels that are too tall for our own GPU kernel, and go to cuSOLVER in strips.
#include <gtest/gtest.h>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

Matrix<float> times(const Matrix<float>& a, const Matrix<float>& x) {
  Matrix<float> product(a.context(), a.rows(), 1, a.tile());
  multiply(1.F, Op::none, a, Op::none, x, 0.F, product);
  return product;
}

// Each column has one large entry, far down, which must become its pivot.
void expect_right_factors(Index rows, Index cols) {
  if (device() != Device::gpu || context().ranks() > 1) GTEST_SKIP() << "for one rank with a GPU";
  const auto pivot_row = [=](Index j) { return rows - 1 - 7 * j; };
  Matrix<float> a(context(), rows, cols, cols);
  a.fill(
      [=](Index i, Index j) {
        return i == pivot_row(j) ? 50 : static_cast<float>((31 * i + 17 * j) % 101 - 50) / 5000;
      },
      Threads::workers);
  Matrix<float> x(context(), cols, 1, cols);
  x.fill([](Index i, Index) { return static_cast<float>(i % 13) - 6; });
  std::vector<float> expected = times(a, x).gather();

  const Lu<float> factors = lu(std::move(a));
  for (Index j = 0; j < cols; ++j) {
    ASSERT_EQ(factors.pivots()[j], pivot_row(j) + 1);
    std::swap(expected[j], expected[pivot_row(j)]);
  }
  const std::vector<float> found = times(factors.lower(), times(factors.upper(), x)).gather();
  for (Index i = 0; i < rows; ++i) ASSERT_NEAR(found[i], expected[i], 2e-3) << "in row " << i;
}

TEST(TallPanel, HasItsSwapsInEveryStrip) { expect_right_factors(100'000, 2100); }

// It takes 30 GB of the GPU.
TEST(TallPanel, DISABLED_MayHaveMoreEntriesThanAnIntCounts) { expect_right_factors(1'100'000, 2048); }

}  // namespace
}  // namespace tessera::test
