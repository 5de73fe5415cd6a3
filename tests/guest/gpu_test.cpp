// A host that uses the GPU itself.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

#include "tests/guest/new_machine.hpp"
#include "tests/guest/usage.hpp"
#include "tests/guest/work.hpp"

// So that one GPU is enough to see the current device change, a thread may select one that does not exist,
// and gets the first in its place. These two functions stand in front of the CUDA runtime's.
constexpr int phantom_gpu = 99;
static thread_local bool on_phantom_gpu = false;

extern "C" cudaError_t cudaSetDevice(int device) {
  static const auto real = reinterpret_cast<decltype(&cudaSetDevice)>(dlsym(RTLD_NEXT, "cudaSetDevice"));
  on_phantom_gpu = device == phantom_gpu;
  return real(on_phantom_gpu ? 0 : device);
}

extern "C" cudaError_t cudaGetDevice(int* device) {
  static const auto real = reinterpret_cast<decltype(&cudaGetDevice)>(dlsym(RTLD_NEXT, "cudaGetDevice"));
  const cudaError_t status = real(device);
  if (on_phantom_gpu) *device = phantom_gpu;
  return status;
}

namespace tessera::test {
namespace {

constexpr Index mebibyte = 1 << 20;

Matrix<double> twice_the_identity(const Context& on, Index n) {
  Matrix<double> a(on, n, n);
  a.fill_tiles([](Position corner, HostArray<double> values) {
    std::memset(values.data, 0, sizeof(double) * values.rows * values.cols);
    for (Index i = 0; corner.row == corner.col && i < values.rows; ++i) values(i, i) = 2;
  });
  return a;
}

TEST_F(NewMachine, KeepsTheHostsGpuAllocationsAndStreams) {
  std::vector<int> values(mebibyte);
  std::iota(values.begin(), values.end(), 1);
  const std::size_t bytes = values.size() * sizeof(int);
  void* hosts = nullptr;
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaMalloc(&hosts, bytes), cudaSuccess);
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  ASSERT_EQ(cudaMemcpy(hosts, values.data(), bytes, cudaMemcpyHostToDevice), cudaSuccess);
  const auto read_back = [&] {
    std::vector<int> copy(values.size());
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    EXPECT_EQ(cudaMemcpyAsync(copy.data(), hosts, bytes, cudaMemcpyDeviceToHost, stream), cudaSuccess);
    EXPECT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
    return copy;
  };
  {
    const Context on = context_on(MPI_COMM_WORLD);
    use_every_library(on);
    EXPECT_TRUE(read_back() == values) << "between calls";
  }
  EXPECT_TRUE(read_back() == values) << "once the context is gone";
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  EXPECT_EQ(cudaFree(hosts), cudaSuccess);
}

TEST_F(NewMachine, KeepsTheHostsCurrentDevice) {
  const auto expect_it_kept = [](const char* by) {
    int current = 0;
    cudaGetDevice(&current);
    EXPECT_EQ(current, phantom_gpu) << "after " << by;
    cudaSetDevice(phantom_gpu);
  };
  cudaSetDevice(phantom_gpu);
  {
    const Context on = context_on(MPI_COMM_WORLD);
    expect_it_kept("making a context");
    {
      const Lu<double> factors = lu(scaled_minima(on, 2));
      expect_it_kept("a factorization");
      static_cast<void>(factors.packed().gather());
      expect_it_kept("a copy to the host");
    }
    expect_it_kept("destroying a matrix");
    use_every_library(on);
    expect_it_kept("other calls");
    on.release_memory();
    expect_it_kept("releasing memory");
  }
  expect_it_kept("destroying the context");
}

TEST_F(NewMachine, GivesGpuMemoryBack) {
  constexpr Index n = 16384;
  constexpr Index matrix_bytes = n * n * sizeof(double);
  const Options options{.device = Device::gpu, .tile = 1024, .gpus = 1};
  // Kernels stay loaded until the process ends.
  static_cast<void>(lu(twice_the_identity(Context(MPI_COMM_WORLD, options), 4096)));
  const Index at_first = gpu_bytes_in_use();
  const auto taken = [&](const char* when) {
    const Index bytes = gpu_bytes_in_use() - at_first;
    std::printf("%ld MiB %s\n", bytes / mebibyte, when);
    return bytes;
  };
  {
    const Context on(MPI_COMM_WORLD, options);
    const Lu<double> kept = lu(twice_the_identity(on, 4096));
    {
      const Lu<double> large = lu(twice_the_identity(on, n));
      EXPECT_GT(taken("with a matrix of 2048 MiB and one of 128 MiB"), matrix_bytes);
    }
    taken("once the larger is gone");
    on.release_memory();
    EXPECT_LT(taken("after release_memory"), matrix_bytes / 2);
    EXPECT_EQ(norm(Norm::max, kept.inverse()), 0.5);
  }
  EXPECT_LT(taken("once the context is gone"), 64 * mebibyte);
}

}  // namespace
}  // namespace tessera::test
