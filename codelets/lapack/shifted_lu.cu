#include "codelets/lapack/shifted_lu.hpp"
#include "codelets/launch.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int step = shifted_lu_step;
constexpr int threads = 128;

template <std::floating_point R>
__device__ R shift_for(R pivot) {
  return pivot < 0 ? -1 : 1;
}
template <class R>
__device__ Complex<R> shift_for(Complex<R> pivot) {
  return {shift_for(pivot.re), 0};
}

// The leading square, in shared memory. Its columns of L still lack the division by their pivots.
template <class Value>
struct Corner {
  Value entries[step][step + 1];
  Value reciprocals[step];

  __device__ Value shift(int k) const { return shift_for(entries[k][k]); }
  __device__ Value multiplier(int i, int k) const { return entries[i][k] * reciprocals[k]; }
  __device__ Value factor(int i, int j) const {
    if (i > j) return multiplier(i, j);
    return i == j ? entries[i][i] + shift(i) : entries[i][j];
  }

  // A thread works on row i, in every few columns from `first` on.
  __device__ void factorize(int width, int i, int first) {
    for (int k = 0; k < width; ++k) {
      __syncthreads();
      const Value inverse = reciprocal(factor(k, k));
      if (threadIdx.x == 0) reciprocals[k] = inverse;
      if (i <= k || i >= width) continue;
      const Value l = entries[i][k] * inverse;
      for (int j = k + 1 + first; j < width; j += threads / step)
        entries[i][j] = entries[i][j] - l * entries[k][j];
    }
    __syncthreads();
  }
};

// Every thread block factorizes the corner for itself, which is quicker than another launch. Then each thread
// solves for a row of L, or for a column of U.
template <Scalar T>
__global__ void __launch_bounds__(threads) eliminate(int n, Entries<T> a, Entries<T> lu, Entries<T> shifts) {
  __shared__ Corner<Number<T>> corner;
  const int thread = static_cast<int>(threadIdx.x);
  const int width = min(n, step);
  const int row = thread % step;
  for (int j = thread / step; j < width && row < width; j += threads / step)
    corner.entries[row][j] = a(row, j);
  corner.factorize(width, row, thread / step);

  const bool of_l = blockIdx.y == 0;
  if (blockIdx.x == 0 && of_l && row < width) {
    for (int j = thread / step; j < width; j += threads / step) lu.set(row, j, corner.factor(row, j));
    if (thread == row) shifts.set(0, row, corner.shift(row));
  }

  const int line = step + static_cast<int>(blockIdx.x) * threads + thread;
  if (line >= n) return;
  Number<T> x[step];
#pragma unroll
  for (int k = 0; k < step; ++k) x[k] = of_l ? a(line, k) : a(k, line);
#pragma unroll
  for (int k = 0; k < step; ++k) {
    const Number<T> ratio = x[k] * corner.reciprocals[k];
    of_l ? lu.set(line, k, ratio) : lu.set(k, line, x[k]);
#pragma unroll
    for (int j = k + 1; j < step; ++j) x[j] = x[j] - ratio * corner.entries[of_l ? k : j][of_l ? j : k];
  }
}

}  // namespace

template <Scalar T>
void eliminate_shifted(Worker& worker, Block<T> a, Block<T> lu, T* shifts) {
  launch(worker, eliminate<T>, dim3(blocks_for(a.rows, threads), 2), threads, static_cast<int>(a.rows),
         Entries<T>(a), Entries<T>(lu), Entries<T>(block_at(shifts, 1, a.rows)));
}
TESSERA_INSTANTIATE(eliminate_shifted);

}  // namespace tessera::detail::gpu
