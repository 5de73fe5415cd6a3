// The phases and clusters that eigenvectors and singular vectors share.
#include "algorithms/eigen/clusters.hpp"
#include "algorithms/eigen/phases.hpp"
#include "api/call.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

TEST(Phases, FollowTheFirstOfTheNearlyLargestEntries) {
  using T = std::complex<double>;
  constexpr T unit(0.6, -0.8);
  Dense given(40, 3);
  given(3, 0) = 0.95;
  given(20, 0) = 0.96 * unit;
  given(39, 0) = 1;
  given(5, 1) = -1;
  given(6, 1) = 1 + 1e-15;
  const Matrix<T> v = given.on<T>(context());
  const Matrix<T> u = given.on<T>(context());
  detail::collective(context(), "test", {},
                     [&] { detail::scale_columns(normalize_phases(detail::view(v)), detail::view(u)); });

  const Dense expected(40, 3,
                       [&](Index i, Index j) { return given(i, j) * (j == 0 ? std::conj(unit) : -1); });
  EXPECT_LT(norm(Norm::max, Dense(v) - expected), 1e-15);
  EXPECT_LT(norm(Norm::max, Dense(u) - expected), 1e-15);
  EXPECT_EQ(Dense(v)(20, 0).imag(), 0);
}

TEST(Clusters, AreRunsOfCloseValuesInEitherOrder) {
  using Clusters = std::vector<Cluster>;
  EXPECT_EQ(detail::find_clusters<double>({-1, 0, 3e-11, 6e-11, 1e-9, 1, 1}), (Clusters{{1, 3}, {5, 2}}));
  EXPECT_EQ(detail::find_clusters<float>({100, 99.999F, 99.99F, 0}), (Clusters{{0, 2}}));
  EXPECT_EQ(detail::find_clusters<double>({0, 0}), (Clusters{{0, 2}}));
  EXPECT_EQ(detail::find_clusters<double>({}), Clusters{});
}

}  // namespace
}  // namespace tessera::test
