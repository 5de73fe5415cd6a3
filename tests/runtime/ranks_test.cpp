// Ranks that do not pass the same thing.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <functional>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

using M = Matrix<double>;

class RanksThatDiffer : public testing::Test {
 protected:
  void SetUp() override {
    if (context().ranks() == 1) GTEST_SKIP() << "it takes two ranks";
  }
  // The context is as good as new afterwards.
  void TearDown() override { EXPECT_NEAR(lu(twice_identity(3, 3)).log_det().log_abs, std::log(8.0), 1e-14); }

  static M twice_identity(Index rows, Index cols, Index tile = 2) {
    M a(context(), rows, cols, tile);
    a.fill([](Index i, Index j) { return i == j ? 2 : 0; });
    return a;
  }
  template <class Value>
  static Value first_rank_or_others(Value first, Value others) {
    return context().rank() == 0 ? std::move(first) : std::move(others);
  }
  static auto is_refused(const std::function<void()>& call, const char* complaint) {
    return fails_with(call, ErrorKind::invalid_argument, {}, complaint);
  }
};

// The two types have one size, and their zeros the same bytes.
TEST_F(RanksThatDiffer, InTheirScalars) {
  M real(context(), 3, 1);
  Matrix<std::complex<float>> complex(context(), 3, 1);
  const auto by_type = [&](const auto& call) {
    return [&, call] { context().rank() == 0 ? call(real) : call(complex); };
  };
  EXPECT_TRUE(is_refused(by_type([]<class T>(Matrix<T>&) { Matrix<T>(context(), 3, 1); }), "the same call"));
  EXPECT_TRUE(
      is_refused(by_type([]<class T>(Matrix<T>&) { (void)toeplitz<T>(context(), std::vector<T>(3)); }),
                 "the same call"));
  EXPECT_TRUE(is_refused(by_type([]<class T>(Matrix<T>& a) { copy_in(std::vector<T>(3).data(), {}, a); }),
                         "which matrix"));
  EXPECT_TRUE(is_refused(by_type([]<class T>(Matrix<T>& a) { copy_out(a, std::vector<T>(3).data(), {}); }),
                         "which matrix"));
}

TEST_F(RanksThatDiffer, InTheirMatrices) {
  const Lu<double> factors = lu(twice_identity(5, 5));
  const Qr<double> reflectors = qr(twice_identity(5, 5));
  const Structured<double> structured = toeplitz<double>(context(), std::vector<double>{2, 0, 0, 0, 0});
  M b = twice_identity(5, 5);
  const std::vector<std::function<void(M)>> calls{
      [](M a) { (void)a.gather(); },
      [](M a) { a.fill([](Index, Index) { return 1; }); },
      [](M a) { (void)norm(Norm::one, a); },
      [](M a) { symmetrize(a, Triangle::lower); },
      [&](M a) { add(1, Op::none, a, 1, b); },
      [&](M a) { multiply(1, Op::none, factors.packed(), Op::none, a, 0, b); },
      [&](M a) { hermitian_update(1, Op::none, a, 0, Triangle::lower, b); },
      [&](M a) { solve_triangular(Side::left, Triangle::lower, Diagonal::unit, Op::none, a, b); },
      [](M a) { (void)cholesky(std::move(a)); },
      [](M a) { (void)lu(std::move(a)); },
      [](M a) { (void)ldl(std::move(a)); },
      [](M a) { (void)qr(std::move(a)); },
      [](M a) { (void)eig(std::move(a)); },
      [](M a) { (void)eigenvalues(std::move(a)); },
      [](M a) { (void)polar(std::move(a)); },
      [](M a) { (void)svd(std::move(a)); },
      [](M a) { (void)bidiagonal(std::move(a)); },
      [&](const M& a) { (void)least_squares(a, b); },
      [&](M a) { solve_mixed(a, b); },
      [&](M a) { factors.solve(a); },
      [&](M a) { reflectors.solve(a); },
      [&](M a) { reflectors.apply_q(Side::left, Op::none, a); },
      [&](M a) { solve(structured, a); },
  };
  struct Shape {
    Index rows;
    Index cols;
    Index tile;
  };
  // The same shape, other tiles, and shapes that one rank alone would refuse.
  for (const auto [rows, cols, tile] : {Shape{5, 5, 2}, {5, 5, 3}, {5, 7, 2}, {7, 5, 2}}) {
    for (std::size_t c = 0; c < calls.size(); ++c) {
      M usual = twice_identity(5, 5);
      M odd = twice_identity(rows, cols, tile);
      M passed = first_rank_or_others(std::move(odd), std::move(usual));
      EXPECT_TRUE(is_refused([&] { calls[c](std::move(passed)); }, "the ranks disagree"))
          << "call " << c << " with " << rows << " x " << cols;
    }
  }
}

TEST_F(RanksThatDiffer, InTheirFactors) {
  const Lu<double> regular = lu(twice_identity(5, 5));
  const Lu<double> singular = lu(M(context(), 5, 5, 2));
  const Lu<double>& own = *first_rank_or_others(&regular, &singular);
  EXPECT_TRUE(is_refused([&] { (void)own.inverse(); }, "which matrix"));
  EXPECT_TRUE(is_refused([&] { (void)own.rcond(); }, "which matrix"));
  EXPECT_TRUE(is_refused([&] { (void)own.upper(); }, "which matrix"));

  const auto one = toeplitz<double>(context(), std::vector<double>{2, 1});
  const auto another = toeplitz<double>(context(), std::vector<double>{3, 1});
  EXPECT_TRUE(is_refused([&] { (void)log_det(first_rank_or_others(one, another)); }, "which matrix"));
}

TEST_F(RanksThatDiffer, InValuesThatAllMustPass) {
  const Index own = first_rank_or_others(1, 2);
  const auto value = static_cast<double>(own);
  M a = twice_identity(2, 2, 1);
  M b = twice_identity(2, 2, 1);
  EXPECT_TRUE(is_refused([&] { a.add(std::vector<Entry<double>>{{own - 1, 0, 1}}); }, "the entries"));
  EXPECT_TRUE(is_refused([&] { add(1, Op::none, a, value - 1, b); }, "alpha or beta"));
  EXPECT_TRUE(is_refused([&] { (void)Lu<double>::from_factors(a.clone(), {own, 2}, 1); }, "the pivots"));
  EXPECT_TRUE(is_refused([&] { (void)Qr<double>::from_factors(a.clone(), {value, 0}); }, "tau"));
  EXPECT_TRUE(
      is_refused([&] { (void)toeplitz<double>(context(), std::vector{value}); }, "disagree on the column"));
}

TEST_F(RanksThatDiffer, InWhetherTheyAskTheContext) {
  const std::vector<std::function<void()>> questions{
      [] { (void)context().statistics(); }, [] { (void)context().resources(); },
      [] { context().start_trace(); }, [] { (void)context().finish_trace(); }};
  const std::function<void()> carry_on = [] { M(context(), 1, 1); };
  for (const auto& ask : questions)
    EXPECT_TRUE(is_refused(first_rank_or_others(ask, carry_on), "the same call"));
}

}  // namespace
}  // namespace tessera::test
