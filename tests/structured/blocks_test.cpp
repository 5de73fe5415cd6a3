// Blocks that are eliminated by matrix products, against LAPACK on the dense matrix.
#include "tests/structured/block_matrices.hpp"

namespace tessera::test {
namespace {

template <class T>
class Blocks : public testing::Test {};
TYPED_TEST_SUITE(Blocks, Scalars);

Context with_tile(Index size) {
  return Context(MPI_COMM_WORLD, {.device = device(),
                                  .tile = size,
                                  .transport = transport(),
                                  .tuning = tuning(),
                                  .grid_ranks = grid_ranks()});
}

TYPED_TEST(Blocks, GiveDeterminantsSolutionsAndProducts) {
  using T = TypeParam;
  for (const Context& on : {context(), with_tile(45), with_tile(0)}) {
    for (const auto& [blocks, m] : {std::pair<Index, Index>{1, 13}, {2, 10}, {17, 11}}) {
      for (const bool hermitian : {false, true}) {
        SCOPED_TRACE(testing::Message() << blocks << " blocks of " << m << (hermitian ? ", Hermitian" : ""));
        const BlockMatrix<T> a(on, blocks, m, fading<T>(blocks, m, 12, hermitian));
        const auto det = log_det(a.structured, {.method = Method::schur});
        EXPECT_LE(distance<T>(det, log_det(a.dense)), det.error_estimate);
        EXPECT_LT(det.error_estimate, 1e5 * epsilon<T>);

        const Dense b = random<T>(blocks * m, 3, 5);
        Matrix<T> x = b.on<T>(on);
        EXPECT_LT(relative_error(multiply(a.structured, x), a.dense * b), 20 * epsilon<T>);
        EXPECT_TRUE(solve(a.structured, x, {.method = Method::schur}).within_tolerance);
        EXPECT_LT(solve_residual<T>(a.dense, x, b), lapack_bound);
      }
    }
  }
}

TYPED_TEST(Blocks, ExpandToTheirEntriesInAnyTiles) {
  for (const auto& [blocks, m] : {std::pair<Index, Index>{37, 1}, {13, 3}, {4, 10}, {1, 7}}) {
    const BlockMatrix<TypeParam> a(context(), blocks, m, fading<TypeParam>(blocks, m, 0, false));
    for (const Index size : {4, 16, 64})
      EXPECT_EQ(Dense(a.structured.dense(size)), a.dense) << m << " in " << size;
  }
}

TEST(LargeBlocks, MayExceedAPanel) {
  const BlockMatrix<double> a(with_tile(0), 3, 270, fading<double>(3, 270, 60, false));
  EXPECT_LT(distance<double>(log_det(a.structured, {.method = Method::schur}), log_det(a.dense)), 1e-10);
}

TEST(LargeBlocks, AreExpandedOnlyIfTheyAreFew) {
  for (const auto& [blocks, method] : {std::pair{4, Method::lu}, {40, Method::schur}}) {
    const BlockMatrix<double> a(with_tile(0), blocks, 10, fading<double>(blocks, 10, 20, false));
    const auto det = log_det(a.structured);
    EXPECT_EQ(det.method, method);
    EXPECT_LT(distance<double>(det, log_det(a.dense)), 1e-10);
    Matrix<double> x = random<double>(a.dense.rows(), 1).on<double>(a.structured.context());
    EXPECT_EQ(solve(a.structured, x).method, method);
    EXPECT_EQ(factorize(a.structured).solve(x).method, Method::schur);
  }
}

// Its condition number is about 10¹¹, and its blocks' about 10¹⁰. Plain shears would leave no digit.
TEST(LargeBlocks, AreAsAccurateAsCholeskyWhenIllConditioned) {
  for (const double skew : {1.0, 1.05}) {
    const auto kernel = [=](Index lag, Index i, Index j) {
      const auto squared = static_cast<double>(lag * lag + (i - j) * (i - j));
      return (std::exp(-squared / 128) + (squared == 0 ? 1e-9 : 0)) * std::pow(skew, i - j);
    };
    const BlockMatrix<double> a(context(), 20, 16, kernel);
    const auto det = log_det(a.structured, {.method = Method::schur});
    EXPECT_LT(distance<double>(det, log_det(a.dense)), std::min(2e-4, det.error_estimate)) << skew;
  }
}

TEST(LargeBlocks, TakeHalfTheWorkWhenDefinite) {
  const auto flops = [](bool hermitian) {
    const DryRun dry({.device = Device::cpu});
    std::vector<double> edge(std::size_t{8192} * 16);
    for (Index j = 0; j < 16; ++j) edge[j * 8192 + j] = 1;
    edge[20] = 0.1;
    const Structured<double> a = [&] {
      if (hermitian) return block_toeplitz<double>(dry.context(), column_major(edge.data(), 8192, 16));
      std::vector<double> identity(edge.size());
      for (Index j = 0; j < 16; ++j) identity[17 * j] = 1;
      return block_toeplitz<double>(dry.context(), column_major(edge.data(), 8192, 16),
                                    column_major(identity.data(), 16, 8192));
    }();
    return dry.forecast([&] { static_cast<void>(log_det(a, {.method = Method::schur, .check = false})); })
        .ranks[0]
        .flops;
  };
  EXPECT_NEAR(flops(true) / flops(false), 0.5, 0.01);
}

TEST(LargeBlocks, PivotWithinABlockAndMayBeIndefinite) {
  const auto exchanges = [](Index lag, Index i, Index j) {
    return lag == 0 ? double{i + j == 9 ? 3.0 : 0.0} : 0.02;
  };
  const BlockMatrix<double> a(context(), 7, 10, exchanges);
  const auto det = log_det(a.structured, {.method = Method::schur});
  EXPECT_LT(distance<double>(det, log_det(a.dense)), 1e-12);
}

TEST(LargeBlocks, WithASingularLeadingBlockAreLeftToAnotherMethod) {
  for (const double diagonal : {0.0, 1e-13}) {
    const BlockEntry others = fading<double>(24, 10, 0, false);
    const BlockMatrix<double> a(with_tile(64), 24, 10, [&](Index lag, Index i, Index j) {
      return others(lag, i, j) * (lag == 0 ? diagonal : 1);
    });
    const auto det = log_det(a.structured);
    EXPECT_TRUE(det.within_tolerance);
    EXPECT_LT(distance<double>(det, log_det(a.dense)), 1e-9);
    const Dense b = random<double>(a.dense.rows(), 1);
    Matrix<double> x = b.on<double>(a.structured.context());
    solve(a.structured, x);
    EXPECT_LT(solve_residual<double>(a.dense, x, b), lapack_bound);
    if (diagonal != 0) continue;
    EXPECT_TRUE(fails_with([&] { static_cast<void>(log_det(a.structured, {.method = Method::schur})); },
                           ErrorKind::zero_pivot, 10));
  }
}

// The determinant of a Kronecker product is known. These many blocks take the products by transforms.
TEST(LargeBlocks, MayBeMany) {
  constexpr Index blocks = 2050;
  constexpr Index m = 10;
  std::vector<double> column;
  for (Index k = 0; k < blocks * m * m; ++k) {
    const Index i = k % (blocks * m);
    column.push_back(std::pow(0.9, i / m) * std::pow(0.5, std::abs(i % m - k / (blocks * m))));
  }
  const auto det = log_det(block_toeplitz<double>(with_tile(0), column_major(column.data(), blocks * m, m)));
  EXPECT_TRUE(det.within_tolerance);
  EXPECT_NEAR(det.log_abs, m * (blocks - 1) * std::log(1 - 0.81) + blocks * (m - 1) * std::log(0.75), 1e-9);
}

TEST(LargeBlocks, OfOneColumnMustStartWithAHermitianBlock) {
  const std::vector<double> column{2, 1, 0, 0, 3, 2, 0, 0};
  EXPECT_TRUE(fails_with(
      [&] { static_cast<void>(block_toeplitz<double>(context(), column_major(column.data(), 4, 2))); },
      ErrorKind::invalid_input, 2, "entry (2, 1)"));
}

}  // namespace
}  // namespace tessera::test
