#include "codelets/launch.cuh"
#include "codelets/mixed/precisions.hpp"
#include "codelets/mixed/thin_product.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

// A thread block takes a strip of rows, narrow so that one tile alone keeps much of the GPU busy. Its threads
// form slices, which take the columns of A in turn.
constexpr int strip = 32;
constexpr int threads = 512;
constexpr int blocks_per_launch = 32;

template <Scalar T>
struct Array {
  Number<T>* data;
  Index ld;

  Array() = default;
  explicit Array(const Block<const T>& block)
      : data(reinterpret_cast<Number<T>*>(const_cast<T*>(block.data()))), ld(block.ld) {}
  __device__ Number<T>& operator()(int i, int j) const { return data[i + j * ld]; }
};

template <Scalar Held, Scalar T>
struct ThinProduct {
  struct {
    Array<Held> a;
    Array<T> y;
    int rows;
  } stack[blocks_per_launch];
  Array<T> x;
  int inner;
  int cols;
  Real<T> alpha;
  Real<T> beta;
};

// One thread's terms of a few rows of the product. Beyond the edges the last row and column repeat: loads
// without branches can all be in flight together.
template <Scalar Held, Scalar T, int width>
struct PartialSums {
  static constexpr int rows = is_complex<T> ? 2 : 4;
  static constexpr int lanes = strip / rows;
  static constexpr int slices = threads / lanes;

  // Columns k, k + slices and so on.
  template <int count>
  __device__ void add(const Array<Held>& a, const int (&row)[rows], const Array<T>& x, int last_col, int k) {
    Number<Held> entries[count][rows];
#pragma unroll
    for (int c = 0; c < count; ++c) {
#pragma unroll
      for (int r = 0; r < rows; ++r) entries[c][r] = a(row[r], k + c * slices);
    }
    __syncwarp(__activemask());  // keeps the compiler from putting off the loads
#pragma unroll
    for (int c = 0; c < count; ++c) {
#pragma unroll
      for (int j = 0; j < width; ++j) {
        const Number<T> factor = x(k + c * slices, min(j, last_col));
#pragma unroll
        for (int r = 0; r < rows; ++r) sums[j][r] = sums[j][r] + converted<T>(entries[c][r]) * factor;
      }
    }
  }

  Number<T> sums[width][rows] = {};
};

template <Scalar Held, Scalar T, int width>
__global__ void __launch_bounds__(threads, 1)
    multiply_strips(const __grid_constant__ ThinProduct<Held, T> p) {
  using Own = PartialSums<Held, T, width>;
  const auto [a, y, rows] = p.stack[blockIdx.y];
  const int first = static_cast<int>(blockIdx.x) * strip;
  if (first >= rows) return;
  const int thread = static_cast<int>(threadIdx.x);
  const int lane = thread % Own::lanes;
  const int slice = thread / Own::lanes;
  int own_rows[Own::rows];
#pragma unroll
  for (int r = 0; r < Own::rows; ++r) own_rows[r] = min(first + r * Own::lanes + lane, rows - 1);

  constexpr int in_flight = 128 / (Own::rows * sizeof(Held));
  Own own;
  int k = slice;
#pragma unroll 1
  for (; k + (in_flight - 1) * Own::slices < p.inner; k += in_flight * Own::slices)
    own.template add<in_flight>(a, own_rows, p.x, p.cols - 1, k);
#pragma unroll 1
  for (; k < p.inner; k += Own::slices) own.template add<1>(a, own_rows, p.x, p.cols - 1, k);

  __shared__ Number<T> partial[Own::slices][strip + 1];
  Number<T> total = {};
#pragma unroll
  for (int j = 0; j < width; ++j) {
    __syncthreads();
#pragma unroll
    for (int r = 0; r < Own::rows; ++r) partial[slice][r * Own::lanes + lane] = own.sums[j][r];
    __syncthreads();
    // Each column has a warp of its own, so that none waits for Y in turn.
    if (thread / strip != j) continue;
    for (int s = 0; s < Own::slices; ++s) total = total + partial[s][thread % strip];
  }
  const int row = first + thread % strip;
  const int col = thread / strip;
  if (row >= rows || col >= p.cols) return;
  const Number<T> term = Number<T>{p.alpha} * total;
  y(row, col) = p.beta == 0 ? term : term + Number<T>{p.beta} * y(row, col);
}

template <Scalar Held, Scalar T>
auto kernel_for(Index cols) {
  if (cols <= 2) return multiply_strips<Held, T, 2>;
  return cols <= 5 ? multiply_strips<Held, T, 5> : multiply_strips<Held, T, most_thin_columns>;
}

}  // namespace

template <Scalar Held, Scalar T>
void multiply_thin(Worker& worker, Real<T> alpha, const std::vector<Block<const Held>>& a, Input<T> x,
                   Real<T> beta, const std::vector<Block<T>>& y) {
  ThinProduct<Held, T> product{{},    Array<T>(x), static_cast<int>(x.rows), static_cast<int>(x.cols),
                               alpha, beta};
  for (std::size_t next = 0; next < a.size();) {
    unsigned count = 0;
    Index tallest = 0;
    for (; next < a.size() && count < blocks_per_launch; ++next) {
      product.stack[count++] = {Array<Held>(a[next]), Array<T>(y[next]), static_cast<int>(a[next].rows)};
      tallest = std::max(tallest, a[next].rows);
    }
    launch(worker, kernel_for<Held, T>(x.cols), dim3(blocks_for(tallest, strip), count), threads, product);
  }
}
TESSERA_INSTANTIATE_MIXED(multiply_thin);

}  // namespace tessera::detail::gpu
