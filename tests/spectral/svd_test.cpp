#include "tessera/svd.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "tests/spectral/matrices.hpp"

namespace tessera::test {
namespace {

using enum SingularVectors;

template <class T>
class SvdOf : public testing::Test {};
TYPED_TEST_SUITE(SvdOf, Scalars);

template <Scalar T>
void expect_singular_values(const std::vector<Real<T>>& found, const std::vector<double>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  EXPECT_TRUE(std::is_sorted(found.rbegin(), found.rend()));
  const double units = std::max(static_cast<double>(found.size()), 16.0);
  for (std::size_t i = 0; i < found.size(); ++i) {
    EXPECT_FALSE(std::signbit(found[i]));
    EXPECT_NEAR(found[i], expected[i], units * epsilon<T> * expected[0]) << "value " << i;
  }
}

template <Scalar T>
void expect_svd(const Context& context, const Dense& a, const std::vector<double>& expected,
                SingularVectors which) {
  const Svd<T> factors = svd(a.on<T>(context), which, which);
  const Dense u = factors.u;
  const Dense v = factors.v;
  EXPECT_EQ(u.cols(), which == full ? a.rows() : std::ssize(expected));
  EXPECT_EQ(v.cols(), which == full ? a.cols() : std::ssize(expected));
  const Dense sigma = diagonal_matrix(u.cols(), v.cols(), {factors.values.begin(), factors.values.end()});
  EXPECT_LT(scaled_residual<T>(a - u * sigma * adjoint_of(v), norm(Norm::one, a)), lapack_bound);
  EXPECT_LT(orthogonality<T>(u), lapack_bound);
  EXPECT_LT(orthogonality<T>(v), lapack_bound);
  expect_singular_values<T>(factors.values, expected);
  // A GPU has another method where both sides together fit in a tile.
  for (const Index tile_size : {tile, a.rows() + a.cols()})
    expect_singular_values<T>(singular_values(a.on<T>(context, tile_size)), expected);
}

TYPED_TEST(SvdOf, DecomposesAnyShape) {
  on_every_grid([](const Context& context) {
    for (const auto& [m, n] :
         {std::pair{0, 0}, {0, 3}, {3, 0}, {1, 1}, {1, 20}, {33, 33}, {45, 18}, {21, 35}}) {
      SCOPED_TRACE(testing::Message() << m << " x " << n);
      const Dense a = random<TypeParam>(m, n);
      expect_svd<TypeParam>(context, a, lapack_singular_values(a),
                            is_complex<TypeParam> == (m < n) ? thin : full);
    }
  });
}

TYPED_TEST(SvdOf, MeetsLapacksBoundsOnHardMatrices) {
  for (const KnownMatrix& known : hard_matrices<TypeParam>(26, 23)) {
    SCOPED_TRACE(known.name);
    expect_svd<TypeParam>(context(), is_complex<TypeParam> ? adjoint_of(known.a) : known.a, known.values,
                          full);
  }
}

TYPED_TEST(SvdOf, MeetsThemInOneLargeTileToo) {
  if (device() != Device::gpu) GTEST_SKIP() << "for the checks of cuSOLVER's eigenvectors";
  const Context large_tiles(MPI_COMM_WORLD, {.device = device(), .tile = 512});
  for (const KnownMatrix& known : hard_matrices<TypeParam>(260, 230)) {
    SCOPED_TRACE(known.name);
    expect_svd<TypeParam>(large_tiles, known.a, known.values, full);
  }
}

TYPED_TEST(SvdOf, KeepsItsAccuracyAtTheEndsOfTheRange) {
  const bool single = std::same_as<Real<TypeParam>, float>;
  const Dense a(2, 2, [](Index i, Index j) { return std::array{3, 0, 4, 5}.at(2 * i + j); });
  for (const double size : {single ? 1e37 : 1e300, single ? 1e-37 : 1e-300})
    expect_svd<TypeParam>(context(), size * a, {3 * std::sqrt(5) * size, std::sqrt(5) * size}, thin);
}

TEST(Svd, GivesTheSameVectorsOnEitherSideAloneAndWithAnyTilesAndGrid) {
  using T = std::complex<double>;
  for (const Dense& a : {random<T>(30, 19), random<T>(19, 30)}) {
    const Svd<T> both = svd(a.on<T>(context(), 64));
    on_every_grid([&](const Context& context) {
      const Svd<T> left = svd(a.on<T>(context), thin, none);
      const Svd<T> right = svd(a.on<T>(context, 11), none, thin);
      EXPECT_EQ(left.v.cols() + right.u.cols(), 0);
      EXPECT_LT(norm(Norm::max, Dense(left.u) - Dense(both.u)), 1e-12);
      EXPECT_LT(norm(Norm::max, Dense(right.v) - Dense(both.v)), 1e-12);
    });
  }
}

// The differences of n values have the cosines as right vectors, whose entries tie in magnitude.
TEST(Svd, FollowsTheConventionWhereEntriesTie) {
  constexpr Index n = 20;
  const Dense differences(
      n, n, [](Index i, Index j) { return i + 1 < n && (j == i || j == i + 1) ? 1 - 2 * (j - i) : 0; });
  const Svd<Dense::Value> factors = svd(differences.on<Dense::Value>(context()));
  const Dense v = factors.v;
  for (Index j = 0; j < n; ++j) {
    Dense wave(n, 1, [&](Index i, Index) {
      return std::cos(std::numbers::pi * static_cast<double>((n - 1 - j) * (2 * i + 1)) / (2 * n));
    });
    Index leading = 0;
    while (std::abs(wave(leading, 0)) < 3 / std::numbers::pi * norm(Norm::max, wave)) ++leading;
    wave = std::copysign(1 / norm(Norm::frobenius, wave), wave(leading, 0).real()) * wave;
    EXPECT_LT(norm(Norm::max, wave - Dense(n, 1, [&](Index i, Index) { return v(i, j); })), 1e-12) << j;
  }
  // The value 0 leaves its left vector free to follow the convention too.
  EXPECT_LT(std::abs(Dense(factors.u)(n - 1, n - 1) - 1.0), 1e-12);
  EXPECT_TRUE(factors.clusters.empty());
}

TEST(Svd, ReportsClusters) {
  const auto clusters =
      svd(with_singular_values<double>(9, {5, 3, 3, 3, 1, 0, 0}).on<double>(context())).clusters;
  EXPECT_EQ(clusters, std::vector<Cluster>({{1, 3}, {5, 2}}));
}

TEST(Svd, RefusesBadInput) {
  Dense broken = random<double>(18, 20);
  broken(3, 19) = not_a_number;
  const Dense huge(2, 2, [](Index, Index) { return 1e308; });
  for (const SingularVectors which : {none, thin}) {
    const auto call = [=](const Dense& a) {
      return [=] { static_cast<void>(svd(a.on<double>(context()), which, which)); };
    };
    EXPECT_TRUE(fails_with(call(broken), ErrorKind::invalid_input, 4, "column 20"));
    EXPECT_TRUE(fails_with(call(huge), ErrorKind::overflow, 1));
  }
}

}  // namespace
}  // namespace tessera::test
