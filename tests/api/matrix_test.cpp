#include "tessera/matrix.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>

#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class MatrixOf : public testing::Test {};
TYPED_TEST_SUITE(MatrixOf, Scalars);

TYPED_TEST(MatrixOf, StartsAsZerosAndKeepsWhatIsFilled) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense expected = random<T>(37, 50);
    for (const Threads threads : {Threads::caller, Threads::workers}) {
      Matrix<T> a(context, 37, 50);
      EXPECT_EQ(Dense(a), Dense(37, 50));
      a.fill([&](Index i, Index j) { return Dense::as<T>(expected(i, j)); }, threads);
      EXPECT_EQ(Dense(a), expected);
    }
  });
}

TYPED_TEST(MatrixOf, CopiesBlocksAtAnyOffset) {
  using T = TypeParam;
  on_every_grid([](const Context& context) {
    const Dense values = random<T>(45, 52);
    const Matrix<T> a = values.on<T>(context);
    EXPECT_EQ(Dense(a.clone()), values);
    EXPECT_EQ(Dense(a.block({5, 19}, 38, 30)),
              Dense(38, 30, [&](Index i, Index j) { return values(i + 5, j + 19); }));
    EXPECT_EQ(Dense(a.block({45, 52}, 0, 0)), Dense(0, 0));
  });
}

TEST(Matrix, SetsAndGetsStridedBlocks) {
  on_every_grid([](const Context& context) {
    std::vector<double> source(25UL * 40);
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<double>(i + 1);
    Matrix<double> a(context, 40, 50);
    a.set({7, 13}, row_major(source.data(), 25, 33, 40));
    const auto expected = [](Index i, Index j) {
      return i >= 7 && i < 32 && j >= 13 && j < 46 ? (i - 7) * 40 + j - 12 : 0;
    };
    EXPECT_EQ(Dense(a), Dense(40, 50, expected));

    std::vector<double> target(30UL * 20, -1);
    a.get({3, 11}, column_major(target.data(), 28, 20, 30));
    EXPECT_EQ(target[27 + 19 * 30], expected(30, 30));
    EXPECT_EQ(target[28], -1);
  });
}

TEST(Matrix, AddsRepeatedEntries) {
  on_every_grid([](const Context& context) {
    Matrix<double> a(context, 40, 40);
    const std::vector<Entry<double>> entries{{39, 0, 1}, {3, 20, 2}, {39, 0, 4}};
    a.add(entries);
    a.add(entries);
    Dense expected(40, 40);
    expected(39, 0) = 10;
    expected(3, 20) = 4;
    EXPECT_EQ(Dense(a), expected);
  });
}

TEST(Matrix, FillsOnTheCallingThreadByDefault) {
  Matrix<double> a(context(), 40, 40);
  a.fill([caller = std::this_thread::get_id()](Index, Index) {
    return std::this_thread::get_id() == caller ? 0 : 1;
  });
  EXPECT_EQ(Dense(a), Dense(40, 40));
}

TEST(Matrix, ThrowsACallbacksExceptionOnEveryRank) {
  Matrix<double> a(context(), 40, 40);
  const auto entry = [](Index i, Index j) {
    return i == 20 && j == 20 ? throw std::domain_error("no kernel here") : 1.0;
  };
  for (const Threads threads : {Threads::caller, Threads::workers}) {
    EXPECT_TRUE(fails_with([&] { a.fill(entry, threads); }, ErrorKind::callback, {}, "no kernel here"));
  }
  a.fill([](Index i, Index j) { return i == j; });
  EXPECT_EQ(Dense(a), identity(40));
}

TEST(Matrix, RefusesBadSizes) {
  EXPECT_TRUE(fails_with([] { Matrix<double>(context(), -1, 3); }, ErrorKind::invalid_argument));
  EXPECT_TRUE(fails_with([] { Matrix<double>(context(), Index{1} << 40, Index{1} << 40); },
                         ErrorKind::out_of_memory, {}, "bytes"));
  Matrix<double> a(context(), 4, 4);
  EXPECT_TRUE(fails_with([&] { static_cast<void>(a.block({2, 2}, 3, 1)); }, ErrorKind::invalid_argument));
  EXPECT_TRUE(fails_with([&] { a.add(std::vector<Entry<double>>{{4, 0, 1}}); }, ErrorKind::invalid_argument));
}

TEST(Matrix, ReportsUseAfterAMove) {
  Matrix<double> a(context(), 4, 4);
  const Matrix<double> b = std::move(a);
  // NOLINTNEXTLINE(bugprone-use-after-move): the mistake under test
  EXPECT_TRUE(fails_with([&] { static_cast<void>(a.clone()); }, ErrorKind::invalid_argument, {}, "moved"));
}

}  // namespace
}  // namespace tessera::test
