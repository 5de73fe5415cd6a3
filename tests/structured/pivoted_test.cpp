#include "algorithms/structured/pivoted.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>
#include <set>

#include "api/call.hpp"
#include "tessera/structured.hpp"
#include "tests/reference/matrices.hpp"
#include "tests/structured/displacements.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

using detail::Displacement;
using detail::Wanted;

template <class T>
class PivotedOf : public testing::Test {};
TYPED_TEST_SUITE(PivotedOf, Scalars);

// Against LAPACK. Returns the tasks that nominated rows for a tournament, on rank 0.
template <Scalar T>
std::vector<TraceEvent> expect_elimination(const Displacement<T>& a, Index riding, Wanted wanted,
                                           const Context& on = context()) {
  const Dense f = random<T>(a.n, riding);
  const Index one_tile = std::max(a.n, riding);
  const Matrix<T> appended = f.on<T>(on, one_tile);
  const Matrix<T> given = f.on<T>(on, one_tile);
  const Matrix<T> by_inverse(on, a.n, riding, one_tile);
  LogDet<T> det;
  on.start_trace();
  detail::collective(on, "pivoted", {}, [&] {
    const auto tiles_of = [&](const Matrix<T>& x) {
      return riding > 0 ? row_tiles(detail::view(x)) : detail::RowTiles<T>{};
    };
    const auto result = eliminate_pivoted(a, wanted, tiles_of(appended));
    det = result.determinant;
    if (wanted == Wanted::inverse_too) result.inverse(tiles_of(given), tiles_of(by_inverse));
  });
  std::vector<TraceEvent> events = on.finish_trace();
  std::erase_if(events, [](const TraceEvent& event) { return event.name != "nominate"; });

  const Dense t = expanded(a);
  const double condition = norm(Norm::one, t) * norm(Norm::frobenius, inverse(t));
  const LogDet<Dense::Value> expected = log_det(t);
  // A perturbation E changes log det by trace(T⁻¹ E), which is at most √n ‖T⁻¹‖_F ‖E‖₂.
  const double bound = 10 * epsilon<T> * std::sqrt(static_cast<double>(a.n)) * condition;
  EXPECT_NEAR(det.log_abs, expected.log_abs, bound);
  EXPECT_LT(std::abs(Dense::Value(det.sign) - expected.sign), bound);
  if (riding > 0) EXPECT_LT(solve_residual<T>(t, appended, f), lapack_bound);
  if (wanted == Wanted::inverse_too) EXPECT_LT(solve_residual<T>(t, by_inverse, f), lapack_bound * condition);
  return events;
}

TYPED_TEST(PivotedOf, EliminatesToeplitzMatricesOfEveryOrderModuloFour) {
  for (const Index n : {1, 2, 3, 4, 15, 16, 17, 33, 70}) {
    SCOPED_TRACE(n);
    const auto a = random_block_toeplitz<TypeParam>(n, 1);
    expect_elimination(a, 0, Wanted::determinant);
    expect_elimination(a, 1, Wanted::inverse_too);
  }
}

TYPED_TEST(PivotedOf, EliminatesEveryStructure) {
  using T = TypeParam;
  for (const Displacement<T>& a :
       {random_block_toeplitz<T>(70, 2), random_block_toeplitz<T>(84, 6), random_block_toeplitz<T>(5, 5),
        random_sylvester<T>(30, 41), random_sylvester<T>(1, 1), random_displacement<T>({.n = 1, .rank = 2}),
        random_displacement<T>({.n = 50, .rank = 5})}) {
    SCOPED_TRACE(testing::Message() << "order " << a.n << ", rank " << a.rank);
    expect_elimination(a, 0, Wanted::determinant);
    expect_elimination(a, 2, Wanted::determinant);
    expect_elimination(a, 8, Wanted::inverse_too);
  }
}

TYPED_TEST(PivotedOf, GivesZeroForAMatrixOfZeros) {
  const auto a =
      detail::blank_displacement<TypeParam>(detail::Internals::graph(context()), {.n = 50, .rank = 1});
  detail::collective(context(), "pivoted", {}, [&] {
    const auto result = eliminate_pivoted<TypeParam>(a, Wanted::inverse_too, {});
    EXPECT_EQ(result.determinant.sign, TypeParam{0});
    EXPECT_EQ(result.determinant.log_abs, -INFINITY);
    EXPECT_FALSE(result.inverse);
  });
}

// The rows of a circulant's Cauchy-like form are as large as its eigenvalues. These come in long runs, so
// that whole windows hold only small rows.
template <Scalar T>
Displacement<T> circulant_with_weak_bands(Index n, double weak, const Context& on = context()) {
  std::vector<T> column(n);
  for (Index k = 0; k < n; ++k) {
    double sum = 0;
    for (Index j = 0; j < n; ++j) {
      const double eigenvalue = std::min(j, n - j) / 40 % 2 == 0 ? weak : 1;
      sum += eigenvalue *
             std::cos(2 * std::numbers::pi * static_cast<double>(j * k % n) / static_cast<double>(n));
    }
    column[k] = static_cast<Real<T>>(sum / static_cast<double>(n));
  }
  return displacement_of<T>(
      {detail::Structure::block_toeplitz, n, 2},
      [&](Index i, Index j) -> T {
        if (j == 0) return column[i];
        if (j == 3) return i == 0 ? 0 : column[n - i];
        return i == 0 ? 1 : 0;
      },
      on);
}

TYPED_TEST(PivotedOf, FallsBackToATournamentOfAllRanks) {
  const auto a = circulant_with_weak_bands<TypeParam>(203, std::cbrt(epsilon<TypeParam>) / 10);
  for (const Wanted wanted : {Wanted::determinant, Wanted::inverse_too}) {
    std::set<int> nominating;
    for (const TraceEvent& event : expect_elimination(a, wanted == Wanted::determinant ? 0 : 2, wanted))
      nominating.insert(event.rank);
    if (context().rank() == 0) EXPECT_EQ(std::ssize(nominating), context().ranks());
  }
}

// With the default tiles, a tournament has several levels within one.
TEST(Pivoted, HoldsATournamentWithinALargeTile) {
  const Context large_tiles(MPI_COMM_WORLD, {.device = device(), .grid_ranks = grid_ranks()});
  const auto nominations = expect_elimination(circulant_with_weak_bands<double>(331, 1e-7, large_tiles), 1,
                                              Wanted::determinant, large_tiles);
  if (large_tiles.rank() == 0) EXPECT_FALSE(nominations.empty());
}

TEST(Pivoted, SolvesForManyColumnsBeyondTheReachOfTheInversesGenerators) {
  const Index n = 100;
  std::vector<double> prolate{0.5 + 1e-11};
  for (int k = 1; k < n; ++k) prolate.push_back(std::sin(std::numbers::pi * k / 2) / (std::numbers::pi * k));
  const Structured<double> a = toeplitz<double>(context(), prolate);
  const Dense b = random<double>(n, 10);
  Matrix<double> x = b.on<double>(context());
  EXPECT_LT(solve(a, x, {.method = Method::pivoted}).residual, 1e-3);
  EXPECT_LT(solve_residual<double>(a.dense(), x, b), lapack_bound);
}

// At an odd order, −1 is a node. A root there ends one column of G in the live rows, but not in the retired.
TEST(Pivoted, SurvivesAGeneratorThatFadesAway) {
  const std::vector<double> x_plus_one{1, 1};
  for (Index degree = 6; degree < 140; degree += 2) {
    const std::vector<double> f = values_of<double>(random<double>(degree + 1, 1, degree));
    const Structured<double> a = sylvester<double>(context(), f, x_plus_one);
    const StructuredLogDet<double> det = log_det(a, {.method = Method::pivoted});
    double at_minus_one = 0;
    for (const double coefficient : f) at_minus_one = coefficient - at_minus_one;
    EXPECT_NEAR(det.log_abs, std::log(std::abs(at_minus_one)), 1e-9) << degree;
    EXPECT_LT(det.error_estimate, 1e-9) << degree;
  }
}

TEST(Pivoted, IsBlindToTheSizesOfTwoPolynomials) {
  const Dense f = random<double>(21, 1, 1);
  const Dense g = random<double>(18, 1, 2);
  const auto estimate = [&](int of_f, int of_g) {
    const auto times = [](const Dense& p, int exponent) {
      return values_of<double>(std::exp2(exponent) * p);
    };
    return log_det(sylvester<double>(context(), times(f, of_f), times(g, of_g)), {.method = Method::pivoted})
        .error_estimate;
  };
  for (const auto& [of_f, of_g] : {std::pair{7, -7}, {-7, -12}, {300, 2}})
    EXPECT_LT(estimate(of_f, of_g), 4 * estimate(0, 0)) << of_f << ", " << of_g;
}

TEST(Pivoted, NeedsNoTournamentForARandomMatrix) {
  EXPECT_TRUE(expect_elimination(random_block_toeplitz<double>(150, 1), 0, Wanted::determinant).empty());
}

}  // namespace
}  // namespace tessera::test
