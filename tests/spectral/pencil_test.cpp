// A v = λ B v where B is graded, nearly singular or singular.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tessera/eigen.hpp"
#include "tests/spectral/eigen_checks.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

using Masses = std::vector<double>;

// What a value may lose to the largest that it is computed with, in roundings.
template <Scalar T>
constexpr double pencil_tolerance = (std::same_as<Real<T>, float> ? 2e3 : 5e4) * epsilon<T>;

// Springs of stiffness 1 between the masses and to two walls, less `shift` on the diagonal. Complex
// precisions turn each unknown's phase, which changes no value.
template <Scalar T>
Dense spring_chain(Index n, double shift = 0) {
  const Dense::Value below = is_complex<T> ? Dense::Value(0, 1) : -1;
  return {n, n, [=](Index i, Index j) -> Dense::Value {
            if (std::abs(i - j) == 1) return i > j ? below : std::conj(below);
            return i == j ? 2 - shift : 0;
          }};
}

Dense mass_matrix(const Masses& masses) { return times_diagonal(identity(std::ssize(masses)), masses); }

// By bisection on the inertia of K − λ M, in extended precision, which is accurate relative to each value.
std::vector<double> chain_values(const Masses& masses, double shift = 0) {
  const auto count_below = [&](long double value) {
    std::size_t count = 0;
    long double pivot = HUGE_VALL;
    for (const long double mass : masses) {
      pivot = 2 - static_cast<long double>(shift) - value * mass - 1 / pivot;
      count += pivot < 0 ? 1 : 0;
    }
    return count;
  };
  std::vector<double> values;
  for (std::size_t k = 0; k < masses.size(); ++k) {
    long double low = -700;
    long double high = 700;
    for (int step = 0; step < 80; ++step) {
      const long double middle = (low + high) / 2;
      (count_below(std::sinh(middle)) > k ? high : low) = middle;
    }
    values.push_back(static_cast<double>(std::sinh(low)));
  }
  return values;
}

// Powers of two, from 1 down over so many decades. The stride shuffles them.
Masses graded_masses(Index n, double decades, Index stride) {
  Masses masses;
  for (Index i = 0; i < n; ++i) {
    const double place = static_cast<double>(i * stride % n) / static_cast<double>(n);
    masses.push_back(std::exp2(-std::round(place * decades * std::numbers::ln10 / std::numbers::ln2)));
  }
  return masses;
}

Dense entry_sizes(const Dense& a) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return std::abs(a(i, j)); }};
}

// Vᴴ B V = I and Vᴴ A V = diag(w), each entry at the scale of its own two pairs.
template <Scalar T>
void expect_modes(const Dense& a, const Dense& b, const std::vector<Real<T>>& values, const Dense& v) {
  const Dense adjoint = with_op(Op::adjoint, v);
  const auto expect_diagonal = [&](const Dense& x, const Dense& diagonal, double tolerance) {
    const Dense error = adjoint * x * v - diagonal;
    const Dense sizes = entry_sizes(adjoint) * entry_sizes(x) * entry_sizes(v);
    const auto size = [&](Index k) { return std::sqrt(sizes(k, k).real()); };
    const Dense relative(v.cols(), v.cols(),
                         [&](Index i, Index j) { return error(i, j) / size(i) / size(j); });
    EXPECT_LT(norm(Norm::max, relative), tolerance);
  };
  expect_diagonal(b, identity(v.cols()), 100 * epsilon<T>);
  expect_diagonal(a, times_diagonal(identity(v.cols()), values), pencil_tolerance<T>);
}

// The first values are checked relative to themselves, or to 1 if they are smaller.
template <Scalar T>
void check_pencil(const Dense& a, const Dense& b, const std::vector<double>& expected,
                  const Context& on = context(), Index tile_size = 0) {
  const Eigensystem<T> result = eig(a.on<T>(on, tile_size), b.on<T>(on, tile_size));
  for (const auto& values : {result.values, eigenvalues(a.on<T>(on, tile_size), b.on<T>(on, tile_size))}) {
    EXPECT_TRUE(std::ranges::is_sorted(values));
    for (std::size_t k = 0; k < expected.size(); ++k)
      EXPECT_NEAR(values[k], expected[k], pencil_tolerance<T> * std::max(1.0, std::abs(expected[k]))) << k;
  }
  expect_modes<T>(a, b, result.values, result.vectors);
}

template <class T>
class GradedPencil : public testing::Test {};
TYPED_TEST_SUITE(GradedPencil, Scalars);

TYPED_TEST(GradedPencil, ALightMassLeavesTheOtherModes) {
  using T = TypeParam;
  const Dense k = spring_chain<T>(3);
  const Dense m = mass_matrix({1, 1e-18, 1});
  for (const Index tile_size : {1, 2, 3}) check_pencil<T>(k, m, {1, 2, 2e18}, context(), tile_size);
  const Eigensystem<T> modes = eig(k.on<T>(context()), m.on<T>(context()));
  EXPECT_TRUE(modes.clusters.empty());
  const Dense v = modes.vectors;
  for (Index i = 0; i < 3; ++i) EXPECT_NEAR(std::abs(v(i, 0)), std::sqrt(0.5), 10 * epsilon<T>);
}

TYPED_TEST(GradedPencil, EveryValueIsRightInAnyOrderOfTheMasses) {
  using T = TypeParam;
  constexpr Index n = 37;
  const double decades = std::same_as<Real<T>, float> ? 30 : 80;
  on_every_grid([&](const Context& on) {
    const Masses masses = graded_masses(n, decades, 11);
    check_pencil<T>(spring_chain<T>(n), mass_matrix(masses), chain_values(masses), on, 7);
  });
  for (const Index stride : {Index{1}, n - 1, Index{11}}) {
    const Masses masses = graded_masses(n, decades, stride);
    for (const double shift : {0.0, 1.25}) {
      SCOPED_TRACE(fmt::format("stride {}, shift {}", stride, shift));
      check_pencil<T>(spring_chain<T>(n, shift), mass_matrix(masses), chain_values(masses, shift), context(),
                      stride == 1 ? tile : n);
    }
  }
}

TEST(WidePencil, SpansMoreThanThePrecisionsRange) {
  const Masses masses{0x1p900, 0x1p-900, 1, 0x1p-300};
  const std::vector<double> values =
      eigenvalues(spring_chain<double>(4).on<double>(context()), mass_matrix(masses).on<double>(context()));
  const std::vector<double> expected{1.25 * 0x1p-900, 1, 2 * 0x1p300, 2 * 0x1p900};
  for (std::size_t k = 0; k < 4; ++k) EXPECT_NEAR(values[k] / expected[k], 1, 1e-13) << k;
}

// Mixing the unknowns with an integer matrix of determinant 1 hides the light masses, and rounds nothing.
TYPED_TEST(GradedPencil, ANearlySingularMetricNeedNotBeDiagonal) {
  using T = TypeParam;
  constexpr Index n = 36;
  Masses masses(n, 1);
  for (Index i = 0; i < n; i += 6) masses[i] = 4096 * epsilon<T> / (i % 12 == 0 ? 1 : 4);
  const Dense mix(n, n,
                  [](Index i, Index j) { return i == j || (i % 2 == 1 && j % 6 == 0 && j / 6 == i / 6); });
  const auto mixed = [&](const Dense& x) { return with_op(Op::adjoint, mix) * x * mix; };
  std::vector<double> expected = chain_values(masses);
  expected.resize(n - 6);
  for (const Index tile_size : {tile, n})
    check_pencil<T>(mixed(spring_chain<T>(n)), mixed(mass_matrix(masses)), expected, context(), tile_size);
}

TYPED_TEST(GradedPencil, RepeatedAndZeroValuesKeepOrthogonalVectors) {
  using T = TypeParam;
  // Three free chains of three masses: 0, 1 and 2e18, three times each.
  const Dense k(9, 9, [](Index i, Index j) {
    if (i % 3 != j % 3 || std::abs(i - j) > 3) return 0;
    if (i != j) return -1;
    return i / 3 == 1 ? 2 : 1;
  });
  const Dense m = mass_matrix({1, 1, 1, 1e-18, 1e-18, 1e-18, 1, 1, 1});
  check_pencil<T>(k, m, {0, 0, 0, 1, 1, 1, 2e18, 2e18, 2e18}, context(), 4);
  EXPECT_EQ(eig(k.on<T>(context()), m.on<T>(context())).clusters,
            (std::vector<Cluster>{{0, 3}, {3, 3}, {6, 3}}));

  const Dense factor = random<T>(30, 4);
  check_pencil<T>(factor * with_op(Op::adjoint, factor), mass_matrix(graded_masses(30, 20, 7)), {});
}

TYPED_TEST(GradedPencil, ASingularMetricIsNotPositiveDefinite) {
  using T = TypeParam;
  const auto expect_refusal = [](const Dense& b) {
    const auto k = [&] { return spring_chain<T>(b.rows()).template on<T>(context()); };
    for (const bool with_vectors : {false, true}) {
      try {
        with_vectors ? (void)eig(k(), b.on<T>(context())) : (void)eigenvalues(k(), b.on<T>(context()));
        ADD_FAILURE() << "order " << b.rows();
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::not_positive_definite) << error.what();
      }
    }
  };
  expect_refusal(Dense(3, 3, [](Index i, Index j) { return 1 + (i + 1) * (j + 1); }));
  for (unsigned seed = 1; seed <= 24; ++seed) {
    const Dense factor = random<T>(1 + seed * 2, seed * 2, seed);
    expect_refusal(factor * with_op(Op::adjoint, factor));
  }
}

TEST(OrdinaryPencil, IsSolvedOnce) {
  const auto eigensolver_calls = [](const Dense& a, const Dense& b) {
    context().start_trace();
    (void)eig(a.on<double>(context(), 64), b.on<double>(context(), 64));
    return std::ranges::count(context().finish_trace(), "heev", &TraceEvent::name);
  };
  const Dense half = random<double>(50, 50);
  const Dense singular(50, 50, [](Index, Index) { return 1; });
  for (const Dense& a :
       {spring_chain<double>(50), spring_chain<double>(50, 2), singular, half + with_op(Op::adjoint, half)}) {
    EXPECT_EQ(eigensolver_calls(a, positive_definite<double>(50)), context().rank() == 0 ? 1 : 0);
  }
}

}  // namespace
}  // namespace tessera::test
