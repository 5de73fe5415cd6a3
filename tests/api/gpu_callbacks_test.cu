#include <gtest/gtest.h>

#include <tessera/cuda.cuh>

#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {
namespace {

template <class T>
class GpuCallbacks : public testing::Test {};
TYPED_TEST_SUITE(GpuCallbacks, Scalars);

template <Scalar T>
void fill_and_double(Matrix<T>& a) {
  fill_on_gpu(a, [] __device__(Index i, Index j) { return static_cast<Real<T>>(i + 1000 * j); });
  update_on_gpu(a, [] __device__(Index i, Index /*j*/, GpuScalar<T> entry) {
    return entry + entry - static_cast<Real<T>>(i);
  });
}

TYPED_TEST(GpuCallbacks, FillAndUpdateWithoutTheHost) {
  on_every_grid([](const Context& context) {
    for (const Index side : {16, 300}) {
      Matrix<TypeParam> a(context, 2 * side + 5, side + 3, side);
      context.reset_statistics();
      fill_and_double(a);
      const Statistics counts = context.statistics();
      EXPECT_EQ(counts.bytes_to_gpus + counts.bytes_from_gpus + counts.bytes_sent, 0);
      EXPECT_EQ(Dense(a), Dense(a.rows(), a.cols(),
                                [](Index i, Index j) { return static_cast<double>(i + 2000 * j); }));
    }
  });
}

TYPED_TEST(GpuCallbacks, VisitEachEntryOnceAndFillFromZeros) {
  using T = TypeParam;
  const Dense values = random<T>(37, 21);
  Matrix<T> a = values.on<T>(context());
  std::vector<T> seen(37 * 21);
  a.visit_tiles_on_gpu([&](Position corner, GpuArray<const T> tile) {
    cudaMemcpy2DAsync(&seen[corner.row + 37 * corner.col], 37 * sizeof(T), tile.data,
                      tile.leading_dimension * sizeof(T), tile.rows * sizeof(T), tile.cols, cudaMemcpyDefault,
                      tile.stream);
  });
  Dense sum(37, 21, [&](Index i, Index j) { return seen[i + 37 * j]; });
  MPI_Allreduce(MPI_IN_PLACE, sum.data(), 2 * 37 * 21, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  EXPECT_EQ(sum, values);

  a.fill_tiles_on_gpu([](Position /*corner*/, GpuArray<T> /*tile*/) {});
  EXPECT_EQ(Dense(a), Dense(37, 21));
}

__global__ void write_late(double* value) {
  for (const long long start = clock64(); clock64() - start < 100'000'000;) {
  }
  *value = 7;
}

void fill_from(const double* value, Matrix<double>& a) {
  fill_on_gpu(a, [=] __device__(Index, Index) { return *value; });
}

TEST(GpuCallback, SeesWhatEarlierKernelsWrite) {
  Matrix<double> a(context(), 40, 40);
  double* value = nullptr;
  ASSERT_EQ(cudaMallocManaged(&value, sizeof(double)), cudaSuccess);
  *value = 0;
  fill_from(value, a);
  write_late<<<1, 1>>>(value);
  fill_from(value, a);
  EXPECT_EQ(Dense(a), Dense(40, 40, [](Index, Index) { return 7; }));
  cudaFree(value);
}

TEST(GpuCallback, ThatFailsIsAnErrorOnEveryRank) {
  Matrix<double> a(context(), 40, 40);
  const auto too_many_threads = [](Position corner, GpuArray<double> tile) {
    if (corner == Position{}) write_late<<<1, 5000, 0, tile.stream>>>(tile.data);
  };
  EXPECT_TRUE(
      fails_with([&] { a.fill_tiles_on_gpu(too_many_threads); }, ErrorKind::device, {}, "the callback"));
  fill_and_double(a);
  EXPECT_EQ(a.diagonal()[1], 2001);
}

}  // namespace
}  // namespace tessera::test
