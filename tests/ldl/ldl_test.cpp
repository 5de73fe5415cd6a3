#include "tessera/ldl.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>

#include "tests/ldl/matrices.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class LdlOf : public testing::Test {};
TYPED_TEST_SUITE(LdlOf, Scalars);

constexpr double multiplier_bound = 4;

template <Scalar T>
std::vector<LdlOptions> every_form(Pivoting pivoting = Pivoting::threshold) {
  std::vector<LdlOptions> forms;
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    forms.push_back({triangle, Symmetry::hermitian, pivoting});
    if (is_complex<T>) forms.push_back({triangle, Symmetry::symmetric, pivoting});
  }
  return forms;
}

// With NaNs in the triangle that must not be read.
template <Scalar T>
Ldl<T> factorize(const Context& context, const Dense& a, LdlOptions options = {}, Index size = tile) {
  options.triangle = Triangle{options.triangle};
  return ldl(triangle_of(a, options.triangle, not_a_number).on<T>(context, size), options);
}

void expect_inertia(std::optional<Inertia> inertia, const Dense& a, double roundoff) {
  // Eigenvalues within rounding of zero may count as either sign.
  const double noise = lapack_bound * roundoff * norm(Norm::one, a);
  const std::vector<double> w = lapack_eigenvalues(a);
  const auto [positive, negative, zero] = inertia.value_or(Inertia{-1, -1, -1});
  EXPECT_GE(positive, std::ranges::count_if(w, [&](double x) { return x > noise; }));
  EXPECT_GE(negative, std::ranges::count_if(w, [&](double x) { return x < -noise; }));
  EXPECT_GE(zero, 0);
  EXPECT_EQ(positive + negative + zero, a.rows());
}

template <Scalar T>
void expect_factors_of(const Dense& a, const Ldl<T>& factors, const LdlOptions& options = {}) {
  const Op op = mirror(options.symmetry);
  const Dense l = factors.lower();
  const std::vector<Index> p = factors.permutation();
  const Dense permuted(a.rows(), a.rows(), [&](Index i, Index j) { return a(p.at(i), p.at(j)); });
  EXPECT_LT(scaled_residual<T>(l * factors.block_diagonal() * with_op(op, l) - permuted, norm(Norm::one, a)),
            lapack_bound);
  EXPECT_LE(norm(Norm::max, l), multiplier_bound);
  if (op == Op::adjoint) {
    expect_inertia(factors.inertia(), a, epsilon<T>);
  } else {
    EXPECT_FALSE(factors.inertia());
  }
}

Dense two_by_two(double a, double b, double d) {
  return {2, 2, [&](Index i, Index j) { return std::array{a, b, d}.at(i + j); }};
}

TYPED_TEST(LdlOf, FactorsAnySizeInAnyTiles) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const LdlOptions& form : every_form<T>()) {
      for (const auto& [n, size] : {std::pair{0, 16}, {1, 16}, {7, 1}, {9, 2}, {33, 16}, {70, 16}}) {
        SCOPED_TRACE(testing::Message() << n << " in tiles of " << size);
        const Dense a = random_symmetric<T>(n, form.symmetry);
        expect_factors_of(a, factorize<T>(context, a, form, size), form);
      }
    }
  });
}

TYPED_TEST(LdlOf, PivotsHardMatrices) {
  using T = TypeParam;
  for (const LdlOptions& form : every_form<T>()) {
    for (const auto& [name, a] : hard_matrices<T>(50, form.symmetry)) {
      SCOPED_TRACE(name);
      expect_factors_of(a, factorize<T>(context(), a, form), form);
    }
  }
}

TEST(Ldl, PivotsHardMatricesOnAnyGridAndInAnyTiles) {
  on_every_grid([](const Context& context) {
    for (const auto& [n, size] : {std::pair{8, 1}, {40, 7}}) {
      for (const auto& [name, a] : hard_matrices<double>(n, Symmetry::hermitian)) {
        SCOPED_TRACE(testing::Message() << name << " in tiles of " << size);
        expect_factors_of(a, factorize<double>(context, a, {}, size));
      }
    }
  });
}

// Many of these are singular, and their entries span many orders of magnitude.
TEST(Ldl, PivotsSparseMatricesOfAnyPattern) {
  std::mt19937 engine(1);
  for (int trial = 0; trial < 30; ++trial) {
    SCOPED_TRACE(trial);
    const Dense lower(21, 21, [&](Index i, Index j) {
      return i < j || engine() % 8 != 0 ? 0 : std::ldexp(1.0, static_cast<int>(engine() % (1 + 3 * trial)));
    });
    const Dense a = lower + with_op(Op::transpose, lower);
    expect_factors_of(a, factorize<double>(context(), a, {}, 2 + trial % 5));
  }
}

// Panels this wide take several batches.
TEST(Ldl, PivotsHardMatricesInWidePanels) {
  using T = std::complex<double>;
  const LdlOptions form{.triangle = Triangle::upper};
  for (const auto& [name, a] : hard_matrices<T>(180, form.symmetry)) {
    SCOPED_TRACE(name);
    expect_factors_of(a, factorize<T>(context(), a, form, 150), form);
  }
}

TYPED_TEST(LdlOf, IsStableAtAnyCondition) {
  using T = TypeParam;
  for (const double smallest : {1e-4, 1e-8, 1e-16, 1e-30}) {
    const Dense a = with_smallest_eigenvalue<T>(60, smallest);
    expect_factors_of(a, factorize<T>(context(), a));
  }
}

TYPED_TEST(LdlOf, FactorsWithoutPivoting) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    for (const LdlOptions& form : every_form<T>(Pivoting::none)) {
      for (const auto& [n, size] : {std::pair{0, 16}, {5, 1}, {49, 16}, {90, 75}}) {
        const Dense signs(n, n, [&](Index i, Index j) { return i != j ? 0 : (3 - 6 * (i % 2)) * n; });
        const Dense a = random_symmetric<T>(n, form.symmetry) + signs;
        const Ldl<T> factors = factorize<T>(context, a, form, size);
        expect_factors_of(a, factors, form);
        EXPECT_TRUE(std::ranges::is_sorted(factors.permutation()));
        EXPECT_LT(factors.growth(), 2);
      }
    }
  });
}

TYPED_TEST(LdlOf, SolvesAndGivesDeterminantInverseAndCondition) {
  using T = TypeParam;
  for (LdlOptions form : every_form<T>()) {
    const Dense a = random_symmetric<T>(53, form.symmetry);
    const double rcond = 1 / (norm(Norm::one, a) * norm(Norm::one, inverse(a)));
    const Ldl<T> plain = factorize<T>(context(), a, form);
    EXPECT_GT(plain.rcond(), 0.99 * rcond);
    EXPECT_LT(plain.rcond(), 3 * rcond);
    EXPECT_LT(solve_residual<T>(a, plain.inverse(), identity(53)), lapack_bound);

    form.scaling = Scaling::equilibrate;
    const Ldl<T> scaled = factorize<T>(context(), 64 * a, form);
    const auto [sign, log_abs] = scaled.log_det();
    EXPECT_NEAR(log_abs, log_det(64 * a).log_abs, 10 * epsilon<T> / rcond);
    EXPECT_LT(std::abs(Dense::Value(sign) - log_det(a).sign), 10 * epsilon<T> / rcond);
    const Dense b = random<T>(53, 25, 2);
    Matrix<T> x = b.on<T>(context(), 21);
    scaled.solve(x);
    EXPECT_LT(solve_residual<T>(64 * a, x, b), lapack_bound);
  }
}

TEST(Ldl, SolvesWithPairsAcrossTileEdges) {
  using T = std::complex<double>;
  const Dense a = hard_matrices<T>(30, Symmetry::hermitian).at("[0 B; B' 0]");
  const Dense b = random<T>(30, 4);
  on_every_grid([&](const Context& context) {
    for (const Index size : {1, 5}) {
      const Ldl<T> factors = factorize<T>(context, a, {}, size);
      EXPECT_NE(Dense(factors.block_diagonal())(5, 4), 0.0);
      EXPECT_EQ(factors.inertia(), (Inertia{15, 15, 0}));
      Matrix<T> x = b.on<T>(context, size);
      factors.solve(x);
      EXPECT_LT(solve_residual<T>(a, x, b), lapack_bound);
    }
  });
}

TYPED_TEST(LdlOf, FinishesOnASingularMatrix) {
  using T = TypeParam;
  const Dense zero_line =
      weighted(random_symmetric<T>(50), [](Index i, Index j) { return i != 20 && j != 20; });
  const Dense halves(40, 40, [](Index, Index) { return 0.5; });
  const Dense wide_border =
      weighted(random_symmetric<T>(40), [](Index i, Index j) { return i == 39 && j < 39; });
  for (const auto& [a, zeros] :
       {std::pair{zero_line, 1}, {halves, 39}, {Dense(20, 20), 20}, {wide_border, 38}}) {
    const Ldl<T> factors = factorize<T>(context(), a);
    expect_factors_of(a, factors);
    EXPECT_EQ(factors.inertia().value_or(Inertia{}).zero, zeros);
    EXPECT_EQ(factors.log_det().sign, T{0});
    EXPECT_EQ(factors.rcond(), 0);
    Matrix<T> b(context(), a.rows(), 1);
    const Dense d = factors.block_diagonal();
    const Dense squared_lengths = adjoint_of(d) * d;
    Index first_zero = 0;
    while (first_zero < d.rows() && squared_lengths(first_zero, first_zero) != 0.0) ++first_zero;
    EXPECT_EQ(factors.zero_pivot(), first_zero + 1);
    EXPECT_TRUE(fails_with([&] { factors.solve(b); }, ErrorKind::singular, first_zero + 1));
  }
}

TEST(Ldl, TakesTilesThatWereNeverWritten) {
  for (const Pivoting pivoting : {Pivoting::threshold, Pivoting::none}) {
    Matrix<double> a(context(), 70, 70);
    std::vector<Entry<double>> entries{{69, 0, 3}};
    for (Index i = 0; i < 70; ++i) entries.push_back({i, i, 1});
    a.add(entries);
    const Ldl<double> factors = ldl(std::move(a), {.pivoting = pivoting});
    EXPECT_EQ(factors.inertia(), (Inertia{69, 1, 0}));
    EXPECT_NEAR(factors.log_det().log_abs, std::log(8), 1e-14);
  }
}

TEST(Ldl, IgnoresTheImaginaryPartOfAHermitianDiagonal) {
  using T = std::complex<double>;
  const Dense a = positive_definite<T>(40);
  for (const Pivoting pivoting : {Pivoting::threshold, Pivoting::none})
    expect_factors_of(a, factorize<T>(context(), a + T{0, 1e9} * identity(40),
                                      {.symmetry = Symmetry::hermitian, .pivoting = pivoting}));
}

TEST(Ldl, KeepsDeterminantsInRange) {
  for (const Scaling scaling : {Scaling::none, Scaling::equilibrate}) {
    const auto log_abs = [&](const Dense& a) {
      return factorize<std::complex<double>>(context(), a, {.scaling = scaling}, 1).log_det().log_abs;
    };
    EXPECT_NEAR(log_abs(two_by_two(1e200, 0, 1e-200)), 0, 1e-14);
    EXPECT_NEAR(log_abs(1e-310 * two_by_two(4, 1, 3)), std::log(11) - 620 * std::numbers::ln10, 1e-10);
    EXPECT_NEAR(log_abs(1e-310 * two_by_two(1, 4, 1)), std::log(15) - 620 * std::numbers::ln10, 1e-10);
    EXPECT_NEAR(log_abs(1e300 * two_by_two(1, 4, 1)), std::log(15) + 600 * std::numbers::ln10, 1e-10);
  }
  const Dense subnormal = 0x1p-1030 * hard_matrices<double>(40, Symmetry::hermitian).at("[0 B; B' 0]");
  EXPECT_EQ(factorize<double>(context(), subnormal).inertia(), (Inertia{20, 20, 0}));
}

TEST(Ldl, EquilibrationUndoesBadScaling) {
  const Dense a = random_symmetric<double>(40);
  const Dense scaled = weighted(a, [](Index i, Index j) { return std::exp2(20 * (i + j - 39)); });
  const Ldl<double> factors = factorize<double>(context(), scaled, {.scaling = Scaling::equilibrate});
  EXPECT_NEAR(factors.log_det().log_abs, log_det(a).log_abs, 1e-9);
  EXPECT_GT(factors.rcond(), 1e-8);
}

TEST(Ldl, ReportsAZeroPivotAndGrowthWithoutPivoting) {
  const LdlOptions form{.pivoting = Pivoting::none};
  Dense a = minij(100);
  a(69, 69) -= 1;
  on_every_grid([&](const Context& context) {
    for (const Index size : {16, 100})
      EXPECT_TRUE(fails_with([&] { factorize<double>(context, a, form, size); }, ErrorKind::zero_pivot, 70));
  });
  // The first term is [1e-10 1; 1 1e10].
  EXPECT_NEAR(factorize<double>(context(), two_by_two(1e-10, 1, 0), form).growth(), 1e10, 10);
  EXPECT_NEAR(factorize<double>(context(), two_by_two(1e-10, 1, 0)).growth(), 1, 1e-9);
}

TEST(Ldl, RefusesBadInputAndReportsOverflow) {
  Dense a = random_symmetric<double>(60);
  a(37, 20) = HUGE_VAL;
  const Dense huge = 8e307 * random_symmetric<double>(60);
  for (const Pivoting pivoting : {Pivoting::threshold, Pivoting::none}) {
    const auto run = [&](const Dense& input) {
      return [&] { factorize<double>(context(), input, {.pivoting = pivoting}); };
    };
    EXPECT_TRUE(fails_with(run(a), ErrorKind::invalid_input, 38, "row 38, column 21"));
    EXPECT_TRUE(fails_with(run(Dense(3, 4)), ErrorKind::invalid_argument, {}, "square"));
    EXPECT_TRUE(fails_with(run(two_by_two(1e308, 1e308, -1e308)), ErrorKind::overflow, 2));
    EXPECT_THROW(run(huge)(), Error);
  }
}

}  // namespace
}  // namespace tessera::test
