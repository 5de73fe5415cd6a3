// The pivots of the Schur algorithm.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "api/description.hpp"
#include "codelets/structured/schur_step.hpp"
#include "tests/structured/schur_problems.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

template <class T>
class SchurOf : public testing::Test {};
TYPED_TEST_SUITE(SchurOf, Scalars);

Context context_with_tile(Index size) {
  return Context(MPI_COMM_WORLD,
                 {.device = device(), .tile = size, .tuning = tuning(), .grid_ranks = grid_ranks()});
}

std::vector<Dense::Value> pivots_by_dense_elimination(Dense a) {
  std::vector<Dense::Value> pivots;
  for (Index k = 0; k < a.rows(); ++k) {
    pivots.push_back(a(k, k));
    for (Index j = k + 1; j < a.rows(); ++j) {
      const Dense::Value factor = a(k, j) / a(k, k);
      for (Index i = k + 1; i < a.rows(); ++i) a(i, j) -= a(i, k) * factor;
    }
  }
  return pivots;
}

// The recurrence on whole generators, a row at a time: no tiles, halos or vector instructions.
template <Scalar T>
std::vector<T> untiled_pivots(const Structured<T>& a) {
  namespace schur = detail::schur;
  using N = detail::Number<T>;
  detail::Displacement<T> t = detail::Description<T>::of(a).given.gathered().clone();
  const auto rank = static_cast<int>(t.rank);
  N* const entries = reinterpret_cast<N*>(t.g(0).data());
  std::vector<T> pivots;
  std::vector<N> multipliers(2 * rank);
  for (Index k = 0; k < t.n; ++k) {
    const auto top = [&](int j) { return entries[k + j * t.n]; };
    const schur::Pivot<N> pivot = schur::choose_pivot(rank, top);
    pivots.push_back(std::bit_cast<T>(pivot.value));
    for (int i = 0; i < 2 * (rank - 1); ++i) multipliers[i] = schur::multiplier(rank, top, pivot, i);

    const Index first = k - k % t.stride;
    for (const Side side : {Side::left, Side::right}) {
      N* const x = side == Side::left ? entries : entries + rank * t.n;
      schur::shear(side, rank, pivot.column, multipliers.data(), [&](int to, N factor, int from) {
        for (Index i = first; i < t.n; ++i)
          x[i + to * t.n] = schur::fused(factor, x[i + from * t.n], x[i + to * t.n]);
      });
      N* const shifted = x + pivot.column * t.n;
      std::shift_right(shifted + first, shifted + t.n, t.stride);
      std::fill_n(shifted + first, t.stride, N{});
      if (side == Side::left && k < t.row_cut) shifted[t.row_cut] = N{};
    }
  }
  return pivots;
}

TYPED_TEST(SchurOf, PivotsAreThoseOfDenseElimination) {
  using T = TypeParam;
  for (const Example<T>& example : examples<T>(context(), 50)) {
    const Index n = example.matrix.size();
    const bool reversed = example.name == "Hankel";
    const auto expected = pivots_by_dense_elimination(
        {n, n, [&](Index i, Index j) { return example.dense(i, reversed ? n - 1 - j : j); }});
    const std::vector<T> pivots = schur_pivots(example.matrix);
    ASSERT_EQ(std::ssize(pivots), n);
    for (Index k = 0; k < n; ++k)
      ASSERT_LT(std::abs(Dense::Value(pivots[k]) / expected[k] - 1.0), 50 * epsilon<T>)
          << example.name << ' ' << k;
  }
}

// The reference knows of no ranks, so this also holds between numbers of ranks.
TYPED_TEST(SchurOf, PivotsHaveTheSameBitsForEveryTileSize) {
  using T = TypeParam;
  for (const auto& [n, size] : {std::pair{20, 1}, {40, 7}, {90, 16}}) {
    for (const Example<T>& example : examples<T>(context_with_tile(size), n))
      EXPECT_EQ(schur_pivots(example.matrix), untiled_pivots(example.matrix))
          << example.name << ", tile " << size;
  }
}

// Without decay, the pivot column keeps changing, and every row of a halo counts.
TYPED_TEST(SchurOf, PivotsHaveTheSameBitsOverManyRunsAndWindows) {
  using T = TypeParam;
  constexpr Index n = 720;
  const std::vector<T> x = values_of<T>(random<T>(n, 13));
  const auto columns = [&](Index first, Index count) { return column_major(x.data() + first * n, n, count); };
  const auto matrices = [&](const Context& on) {
    std::vector<T> row = x;
    for (Index j = 0; j < 3; ++j) std::copy_n(&x[j * n], 3, &row[j * 3]);
    return std::vector{from_generators(on, columns(0, 2), columns(2, 2)),
                       from_generators(on, columns(0, 5), columns(5, 5)),
                       block_toeplitz<T>(on, columns(0, 3), column_major(row.data(), 3, n))};
  };
  std::vector<std::vector<T>> expected;
  for (const Structured<T>& a : matrices(context())) expected.push_back(untiled_pivots(a));
  for (const Index size : {0, 300}) {
    for (std::size_t i = 0; const Structured<T>& a : matrices(context_with_tile(size)))
      EXPECT_TRUE(schur_pivots(a) == expected[i++]) << "matrix " << i << ", tile " << size;
  }
}

// Long enough for the device's tallest windows.
TYPED_TEST(SchurOf, PivotsOfLongGeneratorsDoNotDependOnTheTiles) {
  using T = TypeParam;
  const Index n = device() == Device::gpu ? 40000 : 2500;
  for (const Index rank : {2, 3, 4}) {
    std::vector<T> g = values_of<T>(decaying<T>(n, rank, 1));
    std::vector<T> b = values_of<T>(decaying<T>(n, rank, 2));
    g[0] = b[0] = 1;
    const auto pivots = [&](Index size) {
      return schur_pivots(from_generators<T>(context_with_tile(size), column_major(g.data(), n, rank),
                                             column_major(b.data(), n, rank)));
    };
    EXPECT_TRUE(pivots(0) == pivots(n / 7)) << rank;
  }
}

TYPED_TEST(SchurOf, BreakdownHasTheIndexOfTheSingularMinor) {
  using T = TypeParam;
  for (const Index order : {2, 16, 17, 41}) {
    std::vector<T> column(60);
    column[0] = column[order - 1] = 1;
    const Structured<T> a = toeplitz<T>(context(), column);
    EXPECT_TRUE(fails_with([&] { (void)schur_pivots(a); }, ErrorKind::zero_pivot, order, "pivoted"));
    EXPECT_TRUE(fails_with([&] { (void)log_det(a, {Method::schur}); }, ErrorKind::zero_pivot, order));
  }
  const Structured<T> zero_diagonal = toeplitz<T>(context(), std::vector<T>{0, 1, 2, 3});
  EXPECT_TRUE(fails_with([&] { (void)log_det(zero_diagonal, {Method::fft}); }, ErrorKind::zero_pivot, 1));
}

}  // namespace
}  // namespace tessera::test
