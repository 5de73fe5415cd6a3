// What factor objects do unasked, and what they do with their safeguards off.
#include <gtest/gtest.h>
#include <lapacke.h>

#include <cmath>
#include <utility>

#include "tessera/tessera.hpp"
#include "tests/solve/problems.hpp"

namespace tessera::test {
namespace {

template <class T>
class Guarded : public testing::Test {};
TYPED_TEST_SUITE(Guarded, Scalars);

template <Scalar T, class Factors, class... How>
Dense solved_by(const Factors& factors, const Dense& b, How... how) {
  Matrix<T> x = b.on<T>(context());
  factors.solve(x, how...);
  return x;
}

template <class Call>
bool is_singular(const Call& call, const std::string& words = "singular") {
  try {
    static_cast<void>(call());
  } catch (const Error& error) {
    return error.kind() == ErrorKind::singular && std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

TYPED_TEST(Guarded, LuIsSpoiledByTheUnitsOfNeitherRowsNorColumns) {
  using T = TypeParam;
  constexpr Index n = 45;
  unsigned seed = 0;
  for (const Dense& plain : patterns<T>(n)) {
    for (const int of_rows : {1, 0}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed);
      const Dense rows = units(n, of_rows * decades<T>, ++seed);
      const Dense cols = units(n, (1 - of_rows) * decades<T>, ++seed);
      const Matrix<T> matrix = (rows * plain * cols).template on<T>(context());
      const Dense a = matrix;
      const Lu<T> factors = lu(matrix.clone());
      const Dense x = reciprocal(cols) * ones(n);
      const Dense y = reciprocal(rows) * ones(n);
      EXPECT_LT(worst_entry_error(solved_by<T>(factors, a * x), x), 100 * epsilon<T>);
      EXPECT_LT(worst_entry_error(solved_by<T>(factors, with_op(Op::adjoint, a) * y, Op::adjoint), y),
                100 * epsilon<T>);
      EXPECT_LT(relative_error(cols * factors.inverse() * rows, inverse(plain)), 100 * epsilon<T>);

      // P A = L U holds in every row, however small, and LAPACK's form says the same.
      const Dense product = Dense(factors.lower()) * factors.upper();
      const Dense back = rows_permuted(identity(n), factors.permutation());
      EXPECT_LT(
          relative_error(reciprocal(rows) * with_op(Op::transpose, back) * product * reciprocal(cols), plain),
          30 * epsilon<T>);
      const Lu<T> adopted = Lu<T>::from_factors(factors.packed().clone(), factors.pivots(), 0);
      EXPECT_LT(worst_entry_error(solved_by<T>(adopted, a * x), x), 100 * epsilon<T>);
    }
  }
}

TEST(Guarded, LuSolvesWhereItsFactorsLeaveTheRange) {
  EXPECT_EQ(solved_by<double>(lu(by_rows(2, 2, {1, 1e20, 1, 1}).on<double>(context())), column({1e20, 2})),
            ones(2));
  const Dense a = by_rows(2, 2, {1e-200, 2e-200, 1e200, 1e200});
  const Lu<double> factors = lu(a.on<double>(context()));
  EXPECT_LT(worst_entry_error(solved_by<double>(factors, a * ones(2)), ones(2)), 1e-14);
  EXPECT_NEAR(factors.log_det().log_abs, 0, 1e-13);
  EXPECT_EQ(factors.log_det().sign, -1);
  EXPECT_LT(relative_error(Dense(factors.lower()) * factors.upper(), rows_permuted(a, factors.permutation())),
            1e-15);
}

TYPED_TEST(Guarded, RefusesAMatrixThatIsSingularUpToRounding) {
  using T = TypeParam;
  const Dense thin = random<T>(40, 39) * (0.1 * random<T>(39, 40, 2));
  for (const Dense& a : {singular_up_to_rounding(), thin}) {
    const Lu<T> factors = lu(a.on<T>(context()));
    for (const Index columns : {1, 40}) {
      Matrix<T> b = (a * ones(a.rows(), columns)).template on<T>(context());
      const Dense before = b;
      EXPECT_TRUE(is_singular([&] { factors.solve(b); }));
      EXPECT_EQ(Dense(b), before);
    }
    EXPECT_TRUE(is_singular([&] { return factors.inverse(); }));
    EXPECT_TRUE(is_singular(
        [&] { return Lu<T>::from_factors(factors.packed().clone(), factors.pivots(), 0).inverse(); }));
  }

  const Dense barely = by_rows(2, 2, {1, 1, 1, 1 + epsilon<T>});
  const Cholesky<T> definite = cholesky(barely.on<T>(context()));
  EXPECT_TRUE(is_singular([&] { return solved_by<T>(definite, ones(2)); }));
  EXPECT_TRUE(
      is_singular([&] { return Cholesky<T>::from_factor(definite.lower(), Triangle::lower, 0).inverse(); }));
  EXPECT_TRUE(is_singular([&] { return ldl(barely.on<T>(context())).inverse(); }));
  if constexpr (std::same_as<Real<T>, double>) {
    Matrix<T> b = ones(3).on<T>(context());
    EXPECT_TRUE(is_singular([&] { return solve_mixed(singular_up_to_rounding().on<T>(context()), b); }));
  }
}

TYPED_TEST(Guarded, DoesNotTakeUnitsForSingularity) {
  using T = TypeParam;
  const Dense scales = units(30, decades<T>, 1);
  const Dense a = scales * positive_definite<T>(30) * scales;
  const Dense x = reciprocal(scales) * ones(30);
  EXPECT_LT(worst_entry_error(solved_by<T>(cholesky(a.on<T>(context())), a * x), x), 100 * epsilon<T>);
  EXPECT_LT(worst_entry_error(solved_by<T>(ldl(a.on<T>(context())), a * x), x), 100 * epsilon<T>);

  const Dense bidiagonal(8, 8, [](Index i, Index j) {
    if (i == j) return 1.0;
    return j == i + 1 ? -1e4 : 0;
  });
  const Dense last(8, 1, [](Index i, Index) { return i == 7 ? 1 : 0; });
  const Dense powers(8, 1, [](Index i, Index) { return std::pow(1e4, 7 - i); });
  EXPECT_LT(worst_entry_error(solved_by<T>(lu(bidiagonal.on<T>(context())), last), powers), 10 * epsilon<T>);
}

TYPED_TEST(Guarded, RefusesFactorsThatGrew) {
  using T = TypeParam;
  const Lu<T> factors = lu(growing(60).on<T>(context()));
  EXPECT_TRUE(is_singular([&] { return solved_by<T>(factors, ones(60)); }, "growth"));
  EXPECT_TRUE(is_singular([&] { return factors.inverse(); }, "growth"));
  EXPECT_TRUE(is_singular([&] { return factors.log_det(); }, "growth"));
  const Lu<T> milder = lu(growing(std::same_as<Real<T>, float> ? 18 : 40).on<T>(context()));
  EXPECT_TRUE(is_singular(
      [&] { return Lu<T>::from_factors(milder.packed().clone(), milder.pivots(), 0).inverse(); }, "growth"));
  const Matrix<T> tiny_pivot = by_rows(2, 2, {1e-12, 1, 1, 1}).on<T>(context());
  EXPECT_TRUE(
      is_singular([&] { return ldl(tiny_pivot.clone(), {.pivoting = Pivoting::none}).inverse(); }, "growth"));
}

TEST(Guarded, ReportsASolutionThatUnderflows) {
  const Matrix<float> a = (1e30 * identity(2)).on<float>(context());
  const auto underflows = [](const auto& factors) {
    return fails_with([&] { solved_by<float>(factors, column({1e-20, 2e-20})); }, ErrorKind::overflow, {},
                      "underflows");
  };
  EXPECT_TRUE(underflows(lu(a.clone())));
  EXPECT_TRUE(underflows(cholesky(a.clone())));
  EXPECT_TRUE(underflows(ldl(a.clone())));
  EXPECT_TRUE(underflows(qr(a.clone())));
}

TEST(Unguarded, ChoosesLapacksPivotsInAnyUnits) {
  const Matrix<double> a = (units(40, 8, 1) * random<double>(40, 40)).on<double>(context());
  std::vector<double> packed = a.gather();
  std::vector<int> pivots(40);
  LAPACKE_dgetrf(LAPACK_COL_MAJOR, 40, 40, packed.data(), 40, pivots.data());
  const std::vector<Index> expected(pivots.begin(), pivots.end());
  EXPECT_EQ(lu(a.clone(), Scaling::none, Safeguards::off).pivots(), expected);
  EXPECT_NE(lu(a.clone()).pivots(), expected);
}

// The second difference has the eigenvector sin(π i / (n + 1)), for the eigenvalue 2 − 2 cos(π / (n + 1)).
TEST(Unguarded, ServesInverseIteration) {
  constexpr Index n = 20;
  const double angle = std::acos(-1.0) / (n + 1);
  const Dense shifted(n, n, [&](Index i, Index j) {
    if (i == j) return 2 * std::cos(angle);
    return std::abs(i - j) == 1 ? -1.0 : 0.0;
  });
  const Dense mode(n, 1, [&](Index i, Index) { return std::sin(angle * static_cast<double>(i + 1)); });
  const auto finds_mode = [&](auto factors) {
    EXPECT_TRUE(is_singular([&] { return solved_by<double>(factors, ones(n)); }, "to working precision"));
    factors.set_safeguards(Safeguards::off);
    const Dense x = solved_by<double>(factors, ones(n));
    EXPECT_LT(relative_error(mode(0, 0) / x(0, 0) * x, mode), 1e-12);
  };
  finds_mode(lu(shifted.on<double>(context())));
  finds_mode(ldl(shifted.on<double>(context())));
  finds_mode(qr(shifted.on<double>(context())));
}

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move): that is what is tested
TEST(Guarded, RefusesFactorsThatWereMovedFrom) {
  const auto check = [](auto factors) {
    const auto other = std::move(factors);
    const auto is_refused = [](const auto& call) {
      return fails_with([&] { static_cast<void>(call()); }, ErrorKind::invalid_argument, {}, "moved from");
    };
    EXPECT_TRUE(is_refused([&] { return factors.rcond(); }));
    EXPECT_TRUE(is_refused([&] { return factors.log_det(); }));
    EXPECT_TRUE(is_refused([&] { return solved_by<double>(factors, ones(3)); }));
    if constexpr (requires { factors.zero_pivot(); }) {
      EXPECT_TRUE(is_refused([&] { return factors.zero_pivot(); }));
      EXPECT_TRUE(is_refused([&] { return factors.permutation(); }));
    }
    if constexpr (requires { factors.thin_q(); }) {
      EXPECT_TRUE(is_refused([&] { return factors.thin_q(); }));
      EXPECT_TRUE(is_refused([&] { return factors.dependent_column(); }));
    }
  };
  const Matrix<double> a = identity(3).on<double>(context());
  check(lu(a.clone()));
  check(cholesky(a.clone()));
  check(ldl(a.clone()));
  check(qr(a.clone()));
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

}  // namespace
}  // namespace tessera::test
