// Triangular substitution, one thread for each right-hand side. cuBLAS spreads the same work thinly over
// the whole GPU, which keeps the products on the other streams from running.
#include "codelets/cuda/launch.cuh"
#include "codelets/entries.hpp"
#include "codelets/trsm.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int sides_per_block = 128;

// The unknowns that a thread holds in registers at a time.
template <Scalar T>
constexpr int chunk = sizeof(T) > 8 ? 16 : 32;

template <Scalar T>
struct Staging {
  Number<T> a[chunk<T>][chunk<T>];  // by columns
  Number<T> reciprocals[chunk<T>];
  Number<T> b[chunk<T>][sides_per_block + 1];
};

// Presents the system as a lower triangular one. Beyond its edges the last row and side repeat, and their
// results are dropped: loads without branches can all be in flight together.
template <Scalar T>
struct System {
  Entries<const T> a;
  Entries<T> b;
  int n;
  Index sides;
  bool upper;
  bool unit_diagonal;
  bool a_is_transposed;
  bool b_is_transposed;

  [[nodiscard]] __device__ int seen(int i) const { return upper ? max(n - 1 - i, 0) : min(i, n - 1); }

  // Calls visit(row of the chunk, side of the block, whether B has that entry, its row, its column).
  template <class Visit>
  __device__ void for_each_in_b(int first_row, const Visit& visit) const {
#pragma unroll 16
    for (int step = 0; step < chunk<T>; ++step) {
      const int thread = static_cast<int>(threadIdx.x);
      const int row = b_is_transposed ? step : thread % chunk<T>;
      const int side = b_is_transposed ? thread : thread / chunk<T> + step * (sides_per_block / chunk<T>);
      const Index column = Index{blockIdx.x} * sides_per_block + side;
      visit(row, side, first_row + row < n && column < sides, seen(first_row + row),
            std::min(column, sides - 1));
    }
  }

  __device__ void stage_b(int first_row, Staging<T>& staging) const {
    for_each_in_b(first_row, [&](int row, int side, bool /*exists*/, int i, Index j) {
      staging.b[row][side] = b(i, j);
    });
  }

  __device__ void stage_a(int first_row, int first_col, Staging<T>& staging) const {
#pragma unroll
    for (int step = 0; step < chunk<T> * chunk<T>; step += sides_per_block) {
      const int at = step + static_cast<int>(threadIdx.x);
      const int row = a_is_transposed ? at / chunk<T> : at % chunk<T>;
      const int col = a_is_transposed ? at % chunk<T> : at / chunk<T>;
      staging.a[col][row] = a(seen(first_row + row), seen(first_col + col));
    }
  }

  __device__ void stage_reciprocals(int first_row, Staging<T>& staging) const {
    const int row = static_cast<int>(threadIdx.x);
    const int i = seen(first_row + row);
    if (row < chunk<T>) staging.reciprocals[row] = unit_diagonal ? Number<T>{1} : reciprocal(a(i, i));
  }
};

// c − a b, in an order that fuses.
template <class R>
__device__ R minus_product(R c, R a, R b) {
  return c - a * b;
}
template <class R>
__device__ Complex<R> minus_product(Complex<R> c, Complex<R> a, Complex<R> b) {
  return {c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re};
}

template <Scalar T>
__global__ void __launch_bounds__(sides_per_block) substitute_sides(System<T> system) {
  alignas(16) __shared__ Staging<T> staging;
  constexpr int width = chunk<T>;
  for (int first = 0; first < system.n; first += width) {
    Number<T> x[width];
    system.stage_b(first, staging);
    system.stage_reciprocals(first, staging);
    __syncthreads();
#pragma unroll
    for (int i = 0; i < width; ++i) x[i] = staging.b[i][threadIdx.x];

    for (int solved = 0; solved < first; solved += width) {
      __syncthreads();
      system.stage_b(solved, staging);
      system.stage_a(first, solved, staging);
      __syncthreads();
#pragma unroll 4
      for (int j = 0; j < width; ++j) {
        const Number<T> known = staging.b[j][threadIdx.x];
#pragma unroll
        for (int i = 0; i < width; ++i) x[i] = minus_product(x[i], staging.a[j][i], known);
      }
    }

    __syncthreads();
    system.stage_a(first, first, staging);
    __syncthreads();
#pragma unroll
    for (int j = 0; j < width; ++j) {
      x[j] = x[j] * staging.reciprocals[j];
      staging.b[j][threadIdx.x] = x[j];
#pragma unroll
      for (int i = j + 1; i < width; ++i) x[i] = minus_product(x[i], staging.a[j][i], x[j]);
    }
    __syncthreads();
    system.for_each_in_b(first, [&](int row, int side, bool exists, int i, Index j) {
      if (exists) system.b.set(i, j, staging.b[row][side]);
    });
    __syncthreads();
  }
}

}  // namespace

template <Scalar T>
void substitute(Worker& worker, const TriangularInput<T>& a, Block<T> b) {
  if (b.is_empty()) return;
  launch(worker, substitute_sides<T>, blocks_for(b.cols, sides_per_block), sides_per_block,
         System<T>{a.matrix, b, static_cast<int>(b.rows), b.cols, a.triangle == Triangle::upper,
                   a.diagonal == Diagonal::unit, a.matrix.transposed, b.transposed});
}
TESSERA_INSTANTIATE(substitute);

}  // namespace tessera::detail::gpu
