// Functions of entries that run on the GPU. Compile with `nvcc --extended-lambda`.
//
//   tessera::fill_on_gpu(a, [=] __device__(tessera::Index i, tessera::Index j) { return exp(-fabs(x[i] -
//   x[j])); });
//
// What the function points to must be in the memory of the rank's GPU, or in managed memory if it has
// several. On a context without GPUs these calls throw `invalid_argument`.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cuda/std/complex>
#include <string>
#include <type_traits>

#include "tessera/error.hpp"
#include "tessera/matrix.hpp"

namespace tessera {

/// The type that an entry has in a kernel.
template <Scalar T>
using GpuScalar = std::conditional_t<is_complex<T>, cuda::std::complex<Real<T>>, T>;

namespace detail {

template <bool reads, class Value, class F>
__global__ void set_entries(Value* tile, Index rows, Index cols, Index ld, Position corner, F entry) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  for (Index j = blockIdx.y; j < cols && i < rows; j += gridDim.y) {
    Value& value = tile[i + j * ld];
    if constexpr (reads) {
      value = static_cast<Value>(entry(corner.row + i, corner.col + j, Value{value}));
    } else {
      value = static_cast<Value>(entry(corner.row + i, corner.col + j));
    }
  }
}

template <bool reads, Scalar T, class F>
void start_on_tile(Position corner, GpuArray<T> tile, const F& entry) {
  constexpr Index threads = 256;
  constexpr Index columns_at_once = 128;
  const dim3 blocks(static_cast<unsigned>((tile.rows + threads - 1) / threads),
                    static_cast<unsigned>(std::min(tile.cols, columns_at_once)));
  set_entries<reads><<<blocks, threads, 0, tile.stream>>>(reinterpret_cast<GpuScalar<T>*>(tile.data),
                                                          tile.rows, tile.cols, tile.leading_dimension,
                                                          corner, entry);
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess)
    throw Error(ErrorKind::device,
                std::string("the function's kernel did not start: ") + cudaGetErrorString(status));
}

}  // namespace detail

/// Sets each A(i, j) to entry(i, j), on the GPU that holds it.
template <Scalar T, class F>
void fill_on_gpu(Matrix<T>& a, F entry) {
  a.fill_tiles_on_gpu(
      [&](Position corner, GpuArray<T> tile) { detail::start_on_tile<false>(corner, tile, entry); });
}

/// Sets each A(i, j) to entry(i, j, A(i, j)).
template <Scalar T, class F>
void update_on_gpu(Matrix<T>& a, F entry) {
  a.update_tiles_on_gpu(
      [&](Position corner, GpuArray<T> tile) { detail::start_on_tile<true>(corner, tile, entry); });
}

}  // namespace tessera
