// What has no one answer to compare with: unaligned operands, which ScaLAPACK rejects, eigenvectors and
// singular vectors, and the life of grids.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/reference/matrices.hpp"
#include "tests/scalapack/host.hpp"

namespace tessera::test {
namespace {

constexpr Setting awkward{5, 7, 3, 11, 1};
constexpr Setting other{4, 3, 6, 1, 0};

template <Scalar T>
double loss_of_orthogonality(const Dense& q) {
  return scaled_residual<T>(with_op(Op::adjoint, q) * q - identity(q.cols()), 1);
}

template <class T>
class Unaligned : public testing::Test {
 protected:
  Unaligned() {
    setenv("TESSERA_SCALAPACK_MIN_N", "0", 1);
    unsetenv("TESSERA_VERBOSE");
  }

  BlacsGrid grid;
  Work<T> work;
};
TYPED_TEST_SUITE(Unaligned, Scalars);

TYPED_TEST(Unaligned, SystemsAreSolved) {
  using T = TypeParam;
  const int n = 140;
  const Dense sides = random<T>(n, 4, 2);
  const auto check = [&](const Dense& values, const std::function<int(Embedded<T>&, Embedded<T>&)>& solve) {
    Embedded<T> a(this->grid, values, awkward);
    Embedded<T> b(this->grid, sides, other);
    EXPECT_EQ(solve(a, b), 0);
    EXPECT_NE(a.values(), values);
    EXPECT_LT(solve_residual<T>(values, b.values(), sides), lapack_bound);
  };
  std::vector<int> pivots(2UL * n);
  check(random<T>(n, n), [&](auto& a, auto& b) { return call<T>("gesv", n, 4, a, pivots, b); });
  check(random<T>(n, n), [&](auto& a, auto& b) {
    EXPECT_EQ(call<T>("getrf", n, n, a, pivots), 0);
    std::vector<int> wild(pivots.size(), 4 * n);
    EXPECT_EQ(call<T>("getrs", "N", n, 4, a, wild, b), -8);
    return call<T>("getrs", "N", n, 4, a, pivots, b);
  });
  check(positive_definite<T>(n), [&](auto& a, auto& b) { return call<T>("posv", "U", n, 4, a, b); });
  check(random<T>(n, n),
        [&](auto& a, auto& b) { return call<T>("gels", "N", n, n, 4, a, b, this->work.scalars, ample); });
}

TYPED_TEST(Unaligned, EigenvectorsDiagonalize) {
  using T = TypeParam;
  const int n = 70;
  const Dense values = random_symmetric<T>(n);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    Embedded<T> a(this->grid, triangle_of(values, triangle, not_a_number), awkward);
    Embedded<T> z(this->grid, Dense(n, n), other);
    std::vector<Real<T>> w(n);
    EXPECT_EQ(this->work.eigen("V", triangle == Triangle::lower ? "L" : "U", n, a, w, z), 0);
    const Dense v = z.values();
    EXPECT_TRUE(std::ranges::is_sorted(w));
    EXPECT_LT(scaled_residual<T>(values * v - v * diagonal_matrix(w), norm(Norm::one, values)), lapack_bound);
    EXPECT_LT(loss_of_orthogonality<T>(v), lapack_bound);

    // The other triangle holds NaNs.
    EXPECT_EQ(this->work.eigen("V", triangle == Triangle::lower ? "U" : "L", n, a, w, z), 1);
    EXPECT_TRUE(std::isnan(w.front()));
  }
}

TYPED_TEST(Unaligned, SingularVectorsRebuildTheMatrix) {
  using T = TypeParam;
  for (const auto& [m, n] : {std::pair{140, 45}, {30, 53}, {1, 1}}) {
    const int count = std::min(m, n);
    const Dense values = random<T>(m, n);
    std::vector<Real<T>> expected(static_cast<std::size_t>(count));
    Embedded<T> plain(this->grid, values);
    log_of("1000000", [&] { EXPECT_EQ(this->work.svd("N", "N", m, n, plain, expected, plain, plain), 0); });
    setenv("TESSERA_SCALAPACK_MIN_N", "0", 1);
    unsetenv("TESSERA_VERBOSE");

    // One factor at a time must fit the other.
    Embedded<T> u(this->grid, Dense(m, count), other);
    Embedded<T> vt(this->grid, Dense(count, n), awkward);
    for (const char* jobs : {"VV", "VN", "NV", "NN"}) {
      Embedded<T> a(this->grid, values, awkward);
      if (jobs[0] == 'V') u = {this->grid, Dense(m, count), other};
      if (jobs[1] == 'V') vt = {this->grid, Dense(count, n), awkward};
      std::vector<Real<T>> s(expected.size());
      EXPECT_EQ(this->work.svd(jobs, jobs + 1, m, n, a, s, u, vt), 0);
      EXPECT_LT(scaled_residual<T>(diagonal_matrix(s) - diagonal_matrix(expected), expected[0]),
                lapack_bound);
      EXPECT_LT(
          scaled_residual<T>(values - u.values() * diagonal_matrix(s) * vt.values(), norm(Norm::one, values)),
          lapack_bound);
      EXPECT_LT(loss_of_orthogonality<T>(u.values()), lapack_bound);
      EXPECT_LT(loss_of_orthogonality<T>(with_op(Op::adjoint, vt.values())), lapack_bound);
    }
  }
}

// Returns the layer's log.
std::string solve_on(const BlacsGrid& grid, int n, const char* threshold) {
  const Dense values = random<double>(n, n);
  const Dense sides = random<double>(n, 1, 2);
  Embedded<double> a(grid, values);
  Embedded<double> b(grid, sides);
  std::vector<int> pivots(2UL * static_cast<std::size_t>(n));
  std::string log = log_of(threshold, [&] {
    EXPECT_EQ(call<double>("gesv", n, 1, a, pivots, b), grid.has_this_rank() ? 0 : -602);
  });
  EXPECT_LT(solve_residual<double>(values, b.values(), sides), lapack_bound);
  return log;
}

TEST(Grids, ComeAndGoUnderOneHandleAndLeaveRanksOut) {
  const BlacsGrid lasting;
  for (int places = context().ranks(); places > 0; --places) {
    for (const Grid shape : {Grid{places, 1}, Grid{1, places}}) {
      const std::string grid = "grid " + std::to_string(shape.rows) + "x" + std::to_string(shape.cols);
      EXPECT_THAT(solve_on(BlacsGrid(shape), 30, "0"),
                  testing::StartsWith("tessera: pdgesv 30 x 30, " + grid));
    }
    EXPECT_NE(solve_on(lasting, 30, "0"), "");
  }
}

TEST(Grids, MayLastUntilMpiEnds) {
  static const auto* const never_exited = new BlacsGrid;
  EXPECT_NE(solve_on(*never_exited, 30, "0"), "");
}

TEST(Threshold, SendsSmallProblemsOnAndLogsOneLineForEachOther) {
  const BlacsGrid grid;
  EXPECT_EQ(solve_on(grid, 29, "30"), "");
  EXPECT_EQ(solve_on(grid, 200, ""), "");
  EXPECT_EQ(std::ranges::count(solve_on(grid, 30, "30"), '\n'), 1);
  // A launcher may give the setting to some nodes alone.
  EXPECT_NE(solve_on(grid, 30, context().rank() == 0 ? "0" : ""), "");
}

TEST(Workspace, ThatNoIntegerCanCountIsNotAskedForAndKeepsScalapackFromTakingOver) {
  const BlacsGrid grid;
  constexpr Setting huge_blocks{50'000, 50'000};
  Embedded<double> a(grid, identity(9), huge_blocks);
  Embedded<double> broken(grid, not_a_number * identity(9), huge_blocks);
  std::vector<double> tau(9);
  std::vector<double> work(100, 7);
  const std::string log = log_of("0", [&] {
    EXPECT_EQ(call<double>("geqrf", 9, 9, a, tau, work, -1), 0);
    EXPECT_EQ(work[0], 1);
    EXPECT_EQ(call<double>("geqrf", 9, 9, a, tau, work, 1), 0);
    EXPECT_EQ(call<double>("geqrf", 9, 9, broken, tau, work, 1), -3);
  });
  EXPECT_THAT(log, testing::HasSubstr("refused because"));
  EXPECT_EQ(std::ranges::count(work, 7), 99);
}

TEST(Threshold, NamesTheCauseIfScalapackCannotTakeOver) {
  const BlacsGrid grid;
  Embedded<double> a(grid, not_a_number * identity(9), awkward);
  std::vector<int> pivots(40);
  const std::string log = log_of("0", [&] {
    unsetenv("TESSERA_VERBOSE");
    EXPECT_LT(call<double>("getrf", 9, 9, a, pivots), 0);
  });
  EXPECT_THAT(log, testing::HasSubstr("NaN"));
}

}  // namespace
}  // namespace tessera::test
