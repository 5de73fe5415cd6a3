// Sizes at which a GPU's panels take several thread blocks, and Cholesky ends in one call.
#include <gtest/gtest.h>

#include <algorithm>
#include <complex>

// After std::complex, which it needs.
#include <lapacke.h>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

TEST(LargeTiles, TallPanelsGetLapacksPivots) {
  constexpr Index rows = 3000;
  constexpr Index cols = 150;
  std::vector<double> entries = random<double>(rows, cols).on<double>(context()).gather();
  // Equal magnitudes far apart, of which the first must win, and a column of zeros.
  entries[2900] = 2;
  entries[700] = -2;
  std::fill_n(entries.begin() + 40 * rows, rows, 0);
  Matrix<double> a(context(), rows, cols, 1024);
  a.set({}, column_major(entries.data(), rows, cols));
  const Lu<double> factors = lu(std::move(a));

  std::vector<int> pivots(cols);
  EXPECT_EQ(LAPACKE_dgetrf(LAPACK_COL_MAJOR, rows, cols, entries.data(), rows, pivots.data()), 41);
  EXPECT_EQ(factors.zero_pivot(), 41);
  EXPECT_EQ(factors.pivots(), std::vector<Index>(pivots.begin(), pivots.end()));
  const std::vector<double> packed = factors.packed().gather();
  EXPECT_TRUE(
      std::ranges::equal(packed, entries, [](double x, double y) { return std::abs(x - y) < 1e-11; }));
}

TEST(LargeTiles, CholeskyNamesTheMinorThatFails) {
  if (device() != Device::gpu) GTEST_SKIP() << "CPUs take every size by tiles";
  for (const Index n : {2500, 10500}) {
    const auto factorize = [&](Index lowered, Triangle triangle) {
      Matrix<float> a(context(), n, n, 1024);
      a.fill([&](Index i, Index j) { return std::min(i, j) + (i == j && i + 1 == lowered ? 0 : 1); },
             Threads::workers);
      return cholesky(std::move(a), triangle).log_det().log_abs;
    };
    EXPECT_EQ(factorize(0, Triangle::upper), 0);
    EXPECT_TRUE(
        fails_with([&] { factorize(n - 30, Triangle::lower); }, ErrorKind::not_positive_definite, n - 30));
  }
}

}  // namespace
}  // namespace tessera::test
