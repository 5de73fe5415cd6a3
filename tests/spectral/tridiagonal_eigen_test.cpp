#include <map>
#include <numbers>
#include <string>

#include "algorithms/eigen/bisection.hpp"
#include "algorithms/eigen/divide_and_conquer.hpp"
#include "api/call.hpp"
#include "tests/spectral/eigen_checks.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

using Sequence = std::function<double(double)>;

Dense tridiagonal(Index n, const Sequence& diagonal, const Sequence& beside) {
  return {n, n, [&](Index i, Index j) {
            if (std::abs(i - j) > 1) return 0.0;
            return (i == j ? diagonal : beside)(static_cast<double>(std::min(i, j)));
          }};
}

Sequence constant(double value) {
  return [=](double) { return value; };
}

double scattered(double i) { return std::sin(1000 * i * i + 1); }

std::map<std::string, Dense> hard_tridiagonals(Index n, double eps) {
  const auto graded = [=](double i) { return std::pow(eps, 2 * i / static_cast<double>(n)); };
  const auto clement = [=](double i) { return std::sqrt((i + 1) * (static_cast<double>(n) - i - 1)); };
  return {
      {"scattered", tridiagonal(n, scattered, [](double i) { return scattered(i + 0.5); })},
      {"zero", Dense(n, n)},
      {"diagonal", tridiagonal(n, scattered, constant(0))},
      {"equal halves", tridiagonal(n, constant(2), constant(-1))},
      {"Clement", tridiagonal(n, constant(0), clement)},
      {"graded", tridiagonal(n, graded, graded)},
      {"cluster of width 30 eps", tridiagonal(n, constant(1), constant(30 * eps))},
      {"cluster of width 1000 eps", tridiagonal(n, constant(1), constant(1000 * eps))},
      {"glued by 100 eps", glued_wilkinson(n, 100 * eps)},
      {"glued by the root of eps", glued_wilkinson(n, std::sqrt(eps))},
  };
}

template <class R>
std::pair<std::vector<R>, Matrix<R>> merged_pairs(const Context& on, Index tile_size, const std::vector<R>& d,
                                                  const std::vector<R>& e) {
  detail::Eigenpairs<R> pairs;
  detail::collective(on, "test", {}, [&] {
    pairs = detail::tridiagonal_vectors<R>(detail::Internals::graph(on), tile_size, d, e, detail::choose_all);
  });
  return {pairs.values, detail::Internals::adopt(on, pairs.vectors)};
}

template <class R>
void check_tridiagonal(const Context& on, const Dense& t, Index tile_size = tile) {
  const Index n = t.rows();
  std::vector<R> d;
  std::vector<R> e;
  d.reserve(n);
  e.reserve(n);
  for (Index i = 0; i < n; ++i) d.push_back(Dense::as<R>(t(i, i)));
  for (Index i = 1; i < n; ++i) e.push_back(Dense::as<R>(t(i, i - 1)));

  const auto [merged, z] = merged_pairs(on, tile_size, d, e);
  std::vector<R> bisected;
  detail::collective(on, "test", {},
                     [&] { bisected = detail::tridiagonal_values(detail::Internals::graph(on), d, e, n); });
  const std::vector<double> expected = lapack_eigenvalues(t);
  expect_eigenvalues(merged, expected);
  expect_eigenvalues(bisected, expected);
  expect_eigenvectors(t, merged, z);
}

using Reals = testing::Types<float, double>;

template <class R>
class TridiagonalEigen : public testing::Test {};
TYPED_TEST_SUITE(TridiagonalEigen, Reals);

TYPED_TEST(TridiagonalEigen, HardSpectraMeetLapacksBounds) {
  for (const auto& [name, t] : hard_tridiagonals(84, epsilon<TypeParam>)) {
    SCOPED_TRACE(name);
    check_tridiagonal<TypeParam>(context(), t);
  }
}

TYPED_TEST(TridiagonalEigen, AnySizeAndGrid) {
  on_every_grid([](const Context& on) {
    for (const Index n : {0, 1, 2, 17, 50}) {
      SCOPED_TRACE(n);
      check_tridiagonal<TypeParam>(on, tridiagonal(n, scattered, scattered));
    }
    check_tridiagonal<TypeParam>(on, glued_wilkinson(7, 1), 1);
  });
}

TYPED_TEST(TridiagonalEigen, AnyScale) {
  using Limits = std::numeric_limits<TypeParam>;
  for (const double scale : {Limits::max() / 64, Limits::min() / Limits::epsilon()})
    check_tridiagonal<TypeParam>(context(), scale * glued_wilkinson(40, 0.5));
}

// So large a tile holds several leaves.
TEST(TridiagonalInOneTile, GivesTheSinesOfTheSecondDifference) {
  constexpr Index n = 1025;
  const auto [values, z] = merged_pairs(context(), n, std::vector(n, 2.0), std::vector(n - 1, -1.0));
  const std::vector<double> vectors = z.gather();
  for (Index j = 0; j < n; j += 32) {
    const double angle = std::numbers::pi * static_cast<double>(j + 1) / (n + 1);
    ASSERT_NEAR(values[j], 2 - 2 * std::cos(angle), 1e-14);
    const double factor = std::copysign(std::sqrt(2.0 / (n + 1)), vectors[j * n]);
    for (Index i = 0; i < n; ++i)
      ASSERT_NEAR(vectors[i + j * n], factor * std::sin(angle * static_cast<double>(i + 1)), 1e-10);
  }
}

TEST(TridiagonalValues, CanBeTheLargestOnly) {
  std::vector<double> values;
  detail::collective(context(), "test", {}, [&] {
    values =
        detail::tridiagonal_values<double>(detail::Internals::graph(context()), {0, 0, 0, 0}, {3, 0, -5}, 2);
  });
  expect_eigenvalues(values, {3, 5});
}

}  // namespace
}  // namespace tessera::test
