// Panels that span ranks: they stay where they are, and their fallbacks keep the promises.
#include <gmock/gmock.h>

#include "tessera/tessera.hpp"
#include "tests/qr/checks.hpp"

namespace tessera::test {
namespace {

Context one_column(Tuning tuning = {}) {
  return Context(MPI_COMM_WORLD, {.device = device(),
                                  .grid = {context().ranks(), 1},
                                  .tile = tile,
                                  .transport = transport(),
                                  .tuning = tuning});
}

// In tiles of doubles, over all ranks.
double tiles_sent(const Context& context, const std::function<void()>& call) {
  context.reset_statistics();
  call();
  return static_cast<double>(context.statistics().bytes_sent) / (tile * tile * sizeof(double));
}

template <Scalar T>
void expect_lu(const Dense& a, const Lu<T>& factors) {
  const Dense residual = Dense(factors.lower()) * factors.upper() - rows_permuted(a, factors.permutation());
  EXPECT_LT(scaled_residual<T>(residual, norm(Norm::one, a)), lapack_bound);
  EXPECT_LE(norm(Norm::max, factors.lower()), 8);
}

template <Scalar T>
void expect_ldl(const Dense& a, const Ldl<T>& factors) {
  const Dense l = factors.lower();
  const std::vector<Index> p = factors.permutation();
  const Dense permuted(a.rows(), a.rows(), [&](Index i, Index j) { return a(p.at(i), p.at(j)); });
  EXPECT_LT(scaled_residual<T>(l * factors.block_diagonal() * adjoint_of(l) - permuted, norm(Norm::one, a)),
            lapack_bound);
  EXPECT_LE(norm(Norm::max, l), 4);
}

TEST(Panels, OfLuAndQrSendAFewSquaresForEachRankHoweverTall) {
  const Context column = one_column();
  const double others = column.ranks() - 1;
  const Dense a = random<double>(200 * tile, tile);
  Matrix<double> for_lu = a.on<double>(column);
  EXPECT_LE(tiles_sent(column, [&] { expect_lu(a, lu(std::move(for_lu))); }), 3 * others);

  // The second is beyond Cholesky QR, and takes the tree.
  for (const double condition : {10.0, 1e14}) {
    const Dense b = with_condition<double>(100 * tile, tile, condition);
    Matrix<double> for_qr = b.on<double>(column);
    std::optional<Qr<double>> factors;
    EXPECT_LE(tiles_sent(column, [&] { factors = qr(std::move(for_qr)); }),
              (condition < 100 ? 4 : 12) * others);
    if (factors) expect_qr<double>(b, factors->thin_q(), factors->r());
  }
}

TEST(Panels, OfPivotedLdlSendLittleMoreThanThoseWithoutPivots) {
  const Context column = one_column();
  const Dense a = positive_definite<double>(24 * tile);
  const auto sent_with = [&](Pivoting pivoting) {
    Matrix<double> matrix = a.on<double>(column);
    return tiles_sent(column, [&] { (void)ldl(std::move(matrix), {.pivoting = pivoting}); });
  };
  EXPECT_LE(sent_with(Pivoting::threshold), 1.05 * sent_with(Pivoting::none));
}

TEST(Panels, OfAThinSolveStayWhileEachRankSumsItsProducts) {
  on_every_grid([](const Context& context) {
    constexpr Index tiles = 30;
    const Dense a = positive_definite<double>(tiles * tile);
    const Dense b = random<double>(tiles * tile, 1);
    const Matrix<double> triangle = a.on<double>(context);
    Matrix<double> x = b.on<double>(context);
    const double sent = tiles_sent(context, [&] {
      solve_triangular(Side::left, Triangle::lower, Diagonal::stored, Op::none, triangle, x);
    });
    // For each tile row: a sum along the grid's row, to the diagonal and back, and a broadcast down its
    // column.
    EXPECT_LE(sent * tile, static_cast<double>(tiles * (context.grid().rows + context.grid().cols)));
    EXPECT_LT(solve_residual<double>(triangle_of(a, Triangle::lower), x, b), lapack_bound);
  });
}

TEST(Panels, OfAUnitTriangleNeedNeverHaveBeenWritten) {
  on_every_grid([](const Context& context) {
    const Dense b = random<double>(5 * tile, 5 * tile);
    Matrix<double> x = b.on<double>(context);
    const Matrix<double> blank(context, b.rows(), b.rows());
    solve_triangular(Side::left, Triangle::lower, Diagonal::unit, Op::none, blank, x);
    EXPECT_EQ(Dense(x), b);
  });
}

template <class T>
class PanelsOf : public testing::Test {};
TYPED_TEST_SUITE(PanelsOf, Scalars);

TYPED_TEST(PanelsOf, LuFindTheZeroPivotOfASingularPanelAndIgnoreSingularLeaves) {
  using T = TypeParam;
  const Context column = one_column();
  Dense a = random<T>(9 * tile + 5, 9 * tile + 5);
  // Every other rank's rows of the first panel have rank 1.
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 1; j < tile && i / tile % 2 == 0; ++j) a(i, j) = a(i, 0);
  }
  const Lu<T> regular = lu(a.on<T>(column));
  expect_lu(a, regular);
  EXPECT_EQ(regular.zero_pivot(), std::nullopt);

  for (Index i = 0; i < a.rows(); ++i) a(i, tile + 3) = 0;
  const Lu<T> singular = lu(a.on<T>(column));
  expect_lu(a, singular);
  EXPECT_EQ(singular.zero_pivot(), tile + 4);
}

// No rank but its owner sees the large entry, which spoils a late pivot of the first panel, or an early one.
TYPED_TEST(PanelsOf, LdlBoundTheMultipliersOfRowsThatTheProposerCannotSee) {
  using T = TypeParam;
  for (const Index spoiled : {Index{3}, tile - 2}) {
    Dense a = positive_definite<T>(7 * tile + 3);
    for (Index i = 0; i < a.rows(); ++i) a(i, i) += 8.0 * static_cast<double>(i % tile);
    a(tile + 1, spoiled) = a(spoiled, tile + 1) = 8192;
    on_every_grid([&](const Context& context) { expect_ldl(a, ldl(a.on<T>(context))); });
  }
}

TEST(Tuning, ChangesNoResultBeyondRounding) {
  const Dense a = random<double>(150, 150);
  const Dense symmetric = a + adjoint_of(a);
  const std::vector<double> expected = lapack_eigenvalues(symmetric);
  for (const Tuning& tuning :
       {Tuning{1, 5, 3, Broadcast::binomial, 1}, Tuning{9, 100, 100, Broadcast::chain, 50}}) {
    const Context tuned = one_column(tuning);
    expect_lu(a, lu(a.on<double>(tuned)));
    expect_ldl(symmetric, ldl(symmetric.on<double>(tuned)));
    const Qr<double> factors = qr(a.on<double>(tuned));
    expect_qr<double>(a, factors.thin_q(), factors.r());
    EXPECT_THAT(eigenvalues(symmetric.on<double>(tuned)),
                testing::Pointwise(testing::DoubleNear(1e-11), expected));
  }
}

TEST(Tuning, MustMakeSenseAndBeTheSameOnAllRanks) {
  EXPECT_TRUE(fails_with([] { one_column({.lookahead = -1}); }, ErrorKind::invalid_argument, {}, "tuning"));
  if (context().ranks() == 1) return;
  EXPECT_TRUE(fails_with([] { one_column({.band = context().rank()}); }, ErrorKind::invalid_argument, {},
                         "disagree on the tuning"));
}

}  // namespace
}  // namespace tessera::test
