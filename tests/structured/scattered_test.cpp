// Generators that no rank holds whole: how callers give them, and what a rank then holds.
#include <malloc.h>

#include <cmath>
#include <stdexcept>

#include "tests/structured/block_matrices.hpp"

namespace tessera::test {
namespace {

Context with_pieces_of(Index entries) {
  return Context(MPI_COMM_WORLD, {.device = device(),
                                  .transport = transport(),
                                  .tuning = {.generator_piece = entries},
                                  .grid_ranks = grid_ranks()});
}

// The higher a rank, the earlier and the more its rows. With several ranks, the first has none.
class OwnPiece {
 public:
  OwnPiece(const Context& on, const Dense& whole) : rows_(whole.rows()), cols_(whole.cols()) {
    const Index ranks = on.ranks();
    const auto start = [&](Index rank) {
      return rank == ranks - 1 ? 0 : rows_ - rows_ * rank * rank / ((ranks - 1) * (ranks - 1));
    };
    first_ = start(on.rank());
    for (Index i = first_; i < (on.rank() == 0 ? rows_ : start(on.rank() - 1)); ++i) {
      for (Index j = 0; j < cols_; ++j) values_.push_back(whole(i, j).real());
    }
  }

  [[nodiscard]] TallArray<double> array() const {
    return TallArray<double>::by_pieces(rows_, first_,
                                        row_major(values_.data(), std::ssize(values_) / cols_, cols_));
  }

 private:
  Index rows_;
  Index cols_;
  Index first_;
  std::vector<double> values_;
};

TallArray<double> by_function(const Dense& whole) {
  return TallArray<double>::by_function(whole.rows(), whole.cols(),
                                        [&](Index i, Index j) { return whole(i, j).real(); });
}

// Calls make(first, second) with both ways to give the arrays, for generators in pieces and whole.
template <class Make>
void expect_entries(const Dense& first, const Dense& second, const Dense& expected, const Make& make) {
  for (const Context& on : {with_pieces_of(8), with_pieces_of(0)}) {
    EXPECT_LT(relative_error(make(on, by_function(first), by_function(second)).dense(), expected), 1e-15);
    EXPECT_LT(
        relative_error(make(on, OwnPiece(on, first).array(), OwnPiece(on, second).array()).dense(), expected),
        1e-15);
  }
}

Dense columns_of(const Dense& a, Index count) {
  return {a.rows(), count, [&](Index i, Index j) { return a(i, j); }};
}

TEST(TallArrays, MakeEveryKindOfMatrix) {
  constexpr Index n = 30;
  for (const Index m : {1, 3}) {
    const Dense a = BlockMatrix<double>(context(), n / m, m, fading<double>(n / m, m, 1, false)).dense;
    expect_entries(columns_of(a, m), columns_of(with_op(Op::transpose, a), m), a, [=](const auto&... given) {
      return m == 1 ? toeplitz(given...) : block_toeplitz(given...);
    });
    const Dense h = BlockMatrix<double>(context(), n / m, m, fading<double>(n / m, m, 1, true)).dense;
    expect_entries(columns_of(h, m), h, h,
                   [=](const Context& on, const auto& column, const auto& /*unused*/) {
                     return m == 1 ? toeplitz(on, column) : block_toeplitz(on, column);
                   });
  }
  const Dense sequence = random<double>(2 * n, 1);
  const auto from = [&](Index first, Index count) {
    return Dense(count, 1, [&](Index i, Index) { return sequence(first + i, 0); });
  };
  expect_entries(from(0, n), from(n - 1, n), {n, n, [&](Index i, Index j) { return sequence(i + j, 0); }},
                 [](const auto&... given) { return hankel(given...); });
  const auto shifted_rows = [&](Index i, Index j) -> Dense::Value {
    if (i < 11) return j >= i && j - i < 20 ? sequence(j - i, 0) : 0;
    return j >= i - 11 && j - i + 11 < 12 ? sequence(20 + j - i + 11, 0) : 0;
  };
  expect_entries(from(0, 20), from(20, 12), {n, n, shifted_rows},
                 [](const auto&... given) { return sylvester(given...); });
  const Dense ones(n, 1, [](Index, Index) { return 1.0; });
  expect_entries(ones, ones, {n, n, [](Index i, Index j) { return static_cast<double>(std::min(i, j) + 1); }},
                 [](const auto&... given) { return from_generators(given...); });
}

TEST(TallArrays, AreRefusedOnEveryRankWhenWrong) {
  const Context on = with_pieces_of(8);
  const std::vector<double> values(40, 1);
  const auto from_piece = [&](Index first, Index count) {
    return [&, first, count] {
      static_cast<void>(
          toeplitz(on, TallArray<double>::by_pieces(40, first, column_major(values.data(), count, 1))));
    };
  };
  const auto from_function = [&](const std::function<double(Index, Index)>& entry) {
    return [&, entry] { static_cast<void>(toeplitz(on, TallArray<double>::by_function(40, 1, entry))); };
  };
  const bool leads = on.rank() == 0;
  EXPECT_TRUE(
      fails_with(from_piece(0, leads ? 39 : 0), ErrorKind::invalid_argument, {}, "no rank has row 40"));
  EXPECT_TRUE(
      fails_with(from_piece(1, leads ? 40 : 0), ErrorKind::invalid_argument, {}, "on rank 0 does not lie"));
  if (on.ranks() > 1)
    EXPECT_TRUE(fails_with(from_piece(0, 40), ErrorKind::invalid_argument, {}, "two ranks have row 1"));
  EXPECT_TRUE(fails_with(from_function([](Index i, Index) { return i >= 33 ? NAN : 1; }),
                         ErrorKind::invalid_input, 34, "entry 34 of the column"));
  const auto throwing = [](Index i, Index) {
    return i == 39 ? throw Error(ErrorKind::invalid_input, "no data") : 1.0;
  };
  EXPECT_TRUE(fails_with(from_function(throwing), ErrorKind::invalid_input, {}, "no data"));
}

TEST(TallArrays, OfASmallMatrixMustAgreeBetweenRanks) {
  if (context().ranks() == 1) GTEST_SKIP() << "needs several ranks";
  const Context on = with_pieces_of(0);
  const auto column = TallArray<double>::by_function(5, 1, [&](Index, Index) { return on.rank(); });
  EXPECT_TRUE(fails_with([&] { static_cast<void>(toeplitz(on, column)); }, ErrorKind::invalid_argument, {},
                         "the column"));
}

TEST(ScatteredGenerators, TakeARankItsShare) {
  constexpr Index n = 1 << 20;
  const Context on = with_pieces_of(0);
  const auto heap = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const double before = heap();
  Index calls = 0;
  const Structured<double> a = toeplitz(on, TallArray<double>::by_function(n, 1, [&](Index i, Index) {
                                          ++calls;
                                          return i == 0 ? 2 : 1 / static_cast<double>(i * i + 1);
                                        }));
  const auto owners = std::ssize(grid_ranks());
  EXPECT_LE(calls, n / owners + 1);
  EXPECT_LT(heap() - before, 1.1 * 4 * n * sizeof(double) / static_cast<double>(owners));
}

// A prime order, which no transform in pieces divides.
TEST(ScatteredGenerators, ServeEveryMethod) {
  constexpr Index n = 1009;
  const Context on = with_pieces_of(256);
  const auto powers = [](double ratio) {
    return TallArray<double>::by_function(n, 1, [=](Index i, Index) { return std::pow(ratio, i); });
  };
  const Structured<double> a = toeplitz(on, powers(0.7), powers(-0.4));
  for (const Method method : {Method::schur, Method::fft, Method::pivoted}) {
    const StructuredFactors<double> factors(a, {.method = method});
    EXPECT_NEAR(factors.log_det().log_abs, (n - 1) * std::log(1.28), 1e-11) << name(method);
    EXPECT_LT(factors.log_det().error_estimate, 1e-9) << name(method);
    // The inverse is tridiagonal.
    Matrix<double> x(on, n, 1);
    x.fill([](Index i, Index) { return i == 700 ? 1.28 : 0; });
    factors.solve(x);
    const Dense column(n, 1, [](Index i, Index) {
      return std::array{0.0, 0.4, 0.72, -0.7, 0.0}.at(std::clamp<Index>(i - 698, 0, 4));
    });
    EXPECT_LT(relative_error(x, column), 1e-14) << name(method);
  }
}

}  // namespace
}  // namespace tessera::test
