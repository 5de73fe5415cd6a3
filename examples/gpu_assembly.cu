// Finds the load that bends a taut string into a given shape. The program's own kernels assemble the matrix
// of the string's Green's function, whose columns are distributed over the ranks, and Tessera takes it from
// GPU memory.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <stdexcept>
#include <tessera/tessera.hpp>

namespace {

using std::numbers::pi;
using tessera::Index;

constexpr Index points = 4000;
constexpr Index block = 64;
constexpr double spacing = 1.0 / (points + 1);
constexpr int no_gpu = 77;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__host__ __device__ double position(Index i) { return spacing * static_cast<double>(i + 1); }

// One block of threads for each local column.
__global__ void assemble(double* local, int rank, int ranks) {
  const Index column = blockIdx.x;
  const double y = position((column / block * ranks + rank) * block + column % block);
  for (Index i = threadIdx.x; i < points; i += blockDim.x) {
    const double x = position(i);
    local[i + column * points] = spacing * fmin(x, y) * (1 - fmax(x, y));
  }
}

tessera::Matrix<double> greens_function(const tessera::Context& context) {
  const tessera::BlockCyclic columns{.block_rows = block, .block_cols = block, .grid = {1, context.ranks()}};
  const std::size_t width = tessera::local_cols(columns, context.rank(), points).size();
  cudaStream_t stream = nullptr;
  double* local = nullptr;
  check(cudaSetDevice(tessera::gpus_of(context).front()));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMalloc(&local, points * width * sizeof(double)));
  if (width > 0)
    assemble<<<static_cast<unsigned>(width), 256, 0, stream>>>(local, context.rank(), context.ranks());
  check(cudaGetLastError());

  // The copy waits for the stream, and once it returns, the array is ours again.
  tessera::Matrix<double> green(context, points, points);
  tessera::copy_in(local, {.distribution = columns, .memory = tessera::Memory::device, .stream = stream},
                   green);
  check(cudaFree(local));
  check(cudaStreamDestroy(stream));
  return green;
}

}  // namespace

int main() try {
  const tessera::Context context(MPI_COMM_WORLD);
  if (context.device() != tessera::Device::gpu) {
    std::puts("This example needs a GPU.");
    return no_gpu;
  }

  tessera::Matrix<double> load(context, points, 1);
  load.fill([](Index i, Index) { return std::sin(pi * position(i)); });
  tessera::cholesky(greens_function(context)).solve(load);

  // A half wave takes a load of its own shape.
  const double stiffness = std::pow(2 * std::sin(pi * spacing / 2) / spacing, 2);
  double error = 0;
  for (Index i = 0; const double found : load.gather())
    error = std::max(error, std::abs(found / stiffness - std::sin(pi * position(i++))));
  if (context.rank() == 0) std::printf("the load is %.6f times the shape, within %.0e\n", stiffness, error);
  return error < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
