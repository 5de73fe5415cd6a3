// A thread block takes a strip of rows. It subtracts the multiples of the earlier strips' unknowns as they
// appear, and then substitutes in its own triangle. Strips are handed out in order, so a block waits only for
// those that have started.
#include <bit>

#include "codelets/blas/gemm.hpp"
#include "codelets/blas/thin_solve.hpp"
#include "codelets/entrywise/entries.hpp"
#include "codelets/launch.cuh"
#include "codelets/warp.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

// The threads form a square, and each takes every `spread`-th row and column of a block of A.
constexpr int spread = 16;
constexpr int strip_threads = spread * spread;

template <Scalar T>
constexpr int strip_rows = sizeof(T) > 8 ? thin_solve_grain / 2 : thin_solve_grain;

// An unknown is its own signal. Until it is known, it is a NaN with all bits set.
template <class R>
using Bits = std::conditional_t<sizeof(R) == 8, long long, int>;

template <std::floating_point R>
__device__ R await(const R& slot, bool is_next) {
  const auto& bits = reinterpret_cast<const volatile Bits<R>&>(slot);
  Bits<R> seen = bits;
  for (; seen == -1; seen = bits) {
    if (!is_next) __nanosleep(400);  // leaves the cache to the strip that all others wait for
  }
  return std::bit_cast<R>(seen);
}
template <class R>
__device__ Complex<R> await(const Complex<R>& slot, bool is_next) {
  return {await(slot.re, is_next), await(slot.im, is_next)};
}

template <std::floating_point R>
__device__ void announce(R value, R& slot) {
  const auto bits = std::bit_cast<Bits<R>>(value);
  reinterpret_cast<volatile Bits<R>&>(slot) = bits == -1 ? -2 : bits;
}
template <class R>
__device__ void announce(Complex<R> value, Complex<R>& slot) {
  announce(value.re, slot.re);
  announce(value.im, slot.im);
}

// A square of A, with zeros beyond its edges.
template <Scalar T>
struct Square {
  Entries<const T> tile;
  int row;
  int col;
  int rows;
  int cols;

  __device__ Number<T> operator()(int i, int j) const {
    Number<T> entry{};
    if (i < rows && j < cols) entry = tile(row + i, col + j);
    return entry;
  }
};

template <Scalar T>
struct ThinSystem {
  static constexpr int side = strip_rows<T>;

  const Entries<const T>* a;  // a square of tiles, by columns
  const Entries<T>* b;
  Number<T>* unknowns;  // by steps, then by columns
  int* last_step;       // that was handed out
  int tile;
  int tiles;
  int n;
  int cols;
  bool upper;
  bool unit_diagonal;
  bool transposed;

  [[nodiscard]] __device__ int first_row(int step) const {
    return side * (upper ? (n - 1) / side - step : step);
  }
  // Presents a strip's triangle as a lower one.
  [[nodiscard]] __device__ int seen(int i) const { return upper ? side - 1 - i : i; }
  [[nodiscard]] __device__ Square<T> square(int row, int col) const {
    return {a[row / tile + col / tile * tiles], row % tile, col % tile, n - row, n - col};
  }
  [[nodiscard]] __device__ Number<T>& unknown(int step, int col, int i) const {
    return unknowns[(step * thin_columns + col) * side + i];
  }
};

template <Scalar T>
struct StripMemory {
  static constexpr int side = strip_rows<T>;
  Number<T> triangle[side][side + 1];
  Number<T> partial[thin_columns][spread][side + 1];
  Number<T> known[2][thin_columns][side];
  int step;
};

// Leaves minus the products with all earlier unknowns in `partial`.
template <Scalar T>
__device__ void subtract_known(const ThinSystem<T>& system, int step, int down, int across,
                               StripMemory<T>& shared) {
  constexpr int side = strip_rows<T>;
  constexpr int each = side / spread;
  const int own_col = static_cast<int>(threadIdx.x) / side;
  const int own_row = static_cast<int>(threadIdx.x) % side;
  Number<T> sums[thin_columns][each] = {};
  for (int earlier = 0; earlier < step; ++earlier) {
    const Square<T> a = system.square(system.first_row(step), system.first_row(earlier));
    Number<T> entries[each * each];
#pragma unroll
    for (int e = 0; e < each * each; ++e)
      entries[e] = a(down + e % each * spread, across + e / each * spread);
    auto& known = shared.known[earlier % 2];
    if (own_col < system.cols)
      known[own_col][own_row] = await(system.unknown(earlier, own_col, own_row), step - earlier <= 2);
    __syncthreads();
#pragma unroll
    for (int col = 0; col < thin_columns; ++col) {
      if (col >= system.cols) break;
#pragma unroll
      for (int e = 0; e < each * each; ++e) {
        Number<T>& sum = sums[col][e % each];
        sum = minus_product(sum, entries[e], known[col][across + e / each * spread]);
      }
    }
  }
#pragma unroll
  for (int e = 0; e < thin_columns * each; ++e) {
    if (e / each < system.cols)
      shared.partial[e / each][across][down + e % each * spread] = sums[e / each][e % each];
  }
  __syncthreads();
}

// For one warp, whose lanes hold the rows in turn.
template <Scalar T, int groups>
__device__ void substitute_in_strip(const StripMemory<T>& shared, int lane, const Number<T> (&scales)[groups],
                                    Number<T> (&x)[groups]) {
#pragma unroll
  for (int j = 0; j < groups * lanes; ++j) {
    const Number<T> known = from_lane(j % lanes, x[j / lanes] * scales[j / lanes]);
#pragma unroll
    for (int group = j / lanes; group < groups; ++group) {
      const Number<T> updated = minus_product(x[group], shared.triangle[j][group * lanes + lane], known);
      if (group * lanes + lane > j) x[group] = updated;
    }
  }
#pragma unroll
  for (int group = 0; group < groups; ++group) x[group] = x[group] * scales[group];
}

template <Scalar T>
__global__ void __launch_bounds__(strip_threads, 2) solve_strips(ThinSystem<T> system) {
  constexpr int side = strip_rows<T>;
  constexpr int groups = side / lanes;
  extern __shared__ double2 strip_memory[];
  auto& shared = *reinterpret_cast<StripMemory<T>*>(strip_memory);
  const int thread = static_cast<int>(threadIdx.x);
  if (thread == 0) shared.step = atomicAdd(system.last_step, 1) + 1;
  __syncthreads();
  const int step = shared.step;
  const int first = system.first_row(step);
  const int down = system.transposed ? thread / spread : thread % spread;
  const int across = system.transposed ? thread % spread : thread / spread;

  const Square<T> own = system.square(first, first);
  for (int j = across; j < side; j += spread) {
    for (int i = down; i < side; i += spread) shared.triangle[system.seen(j)][system.seen(i)] = own(i, j);
  }
  // Each column of B has a warp.
  const int col = thread / lanes;
  const int lane = thread % lanes;
  const Entries<T> b = system.b[first / system.tile];
  Number<T> x[groups] = {};
  Number<T> scales[groups];
#pragma unroll
  for (int group = 0; group < groups; ++group) {
    const int i = system.seen(group * lanes + lane);
    scales[group] = from_real<T>(1);
    if (i >= own.rows || col >= system.cols) continue;
    x[group] = b(own.row + i, col);
    if (!system.unit_diagonal) scales[group] = reciprocal(own(i, i));
  }

  subtract_known(system, step, down, across, shared);
  if (col >= system.cols) return;
#pragma unroll
  for (int e = 0; e < groups * spread; ++e)
    x[e % groups] = x[e % groups] + shared.partial[col][e / groups][system.seen(e % groups * lanes + lane)];
  substitute_in_strip(shared, lane, scales, x);
#pragma unroll
  for (int group = 0; group < groups; ++group) {
    const int i = system.seen(group * lanes + lane);
    announce(x[group], system.unknown(step, col, i));
    if (i < own.rows) b.set(own.row + i, col, x[group]);
  }
}

}  // namespace

template <Scalar T>
void substitute_thin(Worker& worker, Triangle triangle, Diagonal diagonal, const std::vector<Input<T>>& a,
                     const std::vector<Block<T>>& b) {
  const bool upper = triangle == Triangle::upper;
  const std::size_t tiles = b.size();
  std::vector<Entries<const T>> of_a(tiles * tiles);
  Index n = 0;
  for (std::size_t j = 0, next = 0; j < tiles; n += b[j++].rows) {
    for (std::size_t i = upper ? 0 : j; i < (upper ? j + 1 : tiles); ++i) of_a[i + j * tiles] = a[next++];
  }
  const std::vector<Entries<T>> of_b(b.begin(), b.end());
  const unsigned strips = blocks_for(n, strip_rows<T>);
  const Index count = Index{strips} * strip_rows<T> * thin_columns;
  auto* const unknowns = worker.scratch<Number<T>>(count + 1);
  check_cuda(cudaMemsetAsync(unknowns, -1, static_cast<std::size_t>(count + 1) * sizeof(T), worker.stream()),
             "setting memory");
  resident_blocks(solve_strips<T>, strip_threads, sizeof(StripMemory<T>));
  launch(worker, solve_strips<T>, Launch{strips, strip_threads, sizeof(StripMemory<T>)},
         ThinSystem<T>{worker.upload<Entries<const T>>(of_a), worker.upload<Entries<T>>(of_b), unknowns,
                       reinterpret_cast<int*>(unknowns + count), static_cast<int>(b[0].rows),
                       static_cast<int>(tiles), static_cast<int>(n), static_cast<int>(b[0].cols), upper,
                       diagonal == Diagonal::unit, a[0].transposed});
}
TESSERA_INSTANTIATE(substitute_thin);

}  // namespace tessera::detail::gpu
