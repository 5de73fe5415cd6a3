// Matrices that are larger than the GPU's memory, and GPUs that others have filled.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstdio>

#include "tests/scaling/calls.hpp"
#include "tests/support/contexts.hpp"

namespace tessera::test {
namespace {

class GpuMemory : public testing::Test {
 protected:
  void SetUp() override {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) GTEST_SKIP() << "there is no GPU to test on";
  }

  static Context limited_to(Index bytes, Index tile = 0) {
    return Context(MPI_COMM_SELF, {.device = Device::gpu, .tile = tile, .gpus = 1, .gpu_memory = bytes});
  }
};

// Takes all but some bytes of the GPU, as another program would.
auto take_all_but(std::size_t left) {
  std::size_t free = 0;
  std::size_t all = 0;
  void* memory = nullptr;
  cudaMemGetInfo(&free, &all);
  EXPECT_EQ(cudaMalloc(&memory, free - left), cudaSuccess);
  return std::unique_ptr<void, decltype(&cudaFree)>(memory, cudaFree);
}

template <class Factorize>
std::vector<double> factors_of(const char* matrix, Index n, const Context& context,
                               const Factorize& factorize) {
  Matrix<double> a = io::TestMatrix(matrix, n).dense<double>(context);
  context.reset_statistics();
  return factorize(std::move(a)).packed().gather();
}

TEST_F(GpuMemory, AQuarterOfTheMatrixGivesTheSameFactorsWithoutThrashing) {
  constexpr Index n = 4000;
  constexpr Index tile_size = 128;
  constexpr Index bytes = n * n * Index{sizeof(double)};
  const auto compare = [&](const char* matrix, Index most_passes, const auto& factorize) {
    const std::vector<double> resident = factors_of(matrix, n, limited_to(0, tile_size), factorize);
    const Context context = limited_to(bytes / 4, tile_size);
    EXPECT_TRUE(factors_of(matrix, n, context, factorize) == resident);
    // Step by step, the 32 steps would fetch a third of the matrix each, or half that for Cholesky.
    const Statistics counts = context.statistics();
    std::printf("fetched %.2f matrices\n", static_cast<double>(counts.bytes_to_gpus) / bytes);
    EXPECT_LT(counts.bytes_to_gpus, most_passes * bytes);
    EXPECT_LT(counts.peak_gpu_bytes, bytes / 4 + bytes / 8);
  };
  compare("spd", 3, [](Matrix<double> a) { return cholesky(std::move(a)); });
  compare("random", 8, [](Matrix<double> a) { return lu(std::move(a)); });
  compare("random", 8, [](Matrix<double> a) { return qr(std::move(a)); });
}

TEST_F(GpuMemory, AColumnThatDoesNotFitGetsASmallerTileOrARefusal) {
  constexpr Index limit = 16 << 20;
  const auto log_det_of_ones = [](const Context& context) {
    Matrix<double> a(context, 3000, 3000);
    a.fill([](Index i, Index j) { return std::min(i, j) + 1; });
    return lu(std::move(a)).log_det().log_abs;
  };
  EXPECT_EQ(log_det_of_ones(limited_to(limit)), 0);
  const Context context = limited_to(limit, 800);
  EXPECT_TRUE(fails_with([&] { log_det_of_ones(context); }, ErrorKind::out_of_memory, {}, "smaller tiles"));
  EXPECT_NO_THROW(measure(calls::lu, context, 500));
}

TEST_F(GpuMemory, AGpuThatIsFullFromTheStartIsRefused) {
  const auto taken = take_all_but(100 << 20);
  EXPECT_TRUE(fails_with([] { Context{MPI_COMM_SELF}; }, ErrorKind::out_of_memory, {}, "is full"));
  EXPECT_NO_THROW(measure(calls::lu, Context(MPI_COMM_SELF, {.device = Device::cpu}), 100));
}

TEST_F(GpuMemory, AGpuThatFillsLaterFailsTheCallAndNothingIsLost) {
  const Context context = limited_to(0);
  const Matrix<double> a = io::TestMatrix("spd", 8192).dense<double>(context);
  const double expected = cholesky(a.clone()).log_det().log_abs;
  context.release_memory();
  auto taken = take_all_but(100 << 20);
  EXPECT_TRUE(
      fails_with([&] { static_cast<void>(cholesky(a.clone())); }, ErrorKind::out_of_memory, {}, "is full"));
  taken.reset();
  EXPECT_EQ(cholesky(a.clone()).log_det().log_abs, expected);
}

}  // namespace
}  // namespace tessera::test
