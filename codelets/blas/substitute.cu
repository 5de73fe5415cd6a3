// Triangular substitution. A warp takes a few right-hand sides, whose rows its lanes hold in turn.
#include "codelets/entrywise/entries.hpp"
#include "codelets/launch.cuh"
#include "codelets/leaves.hpp"
#include "codelets/warp.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int warps = 8;
constexpr int threads = warps * lanes;
constexpr int sides_per_warp = 4;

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

  [[nodiscard]] __device__ int seen(int i) const { return upper ? max(n - 1 - i, 0) : min(i, n - 1); }
};

// A passes through shared memory in strips of 32 columns, and through registers while the last is in use.
template <Scalar T>
struct Strip {
  static constexpr int groups = triangle_leaf<T> / lanes;
  using Shared = Number<T>[lanes][triangle_leaf<T> + 1];

  // Calls visit(entry, row, column of the strip) for this thread's share, from the diagonal down.
  template <class Visit>
  __device__ void for_each(const System<T>& system, int strip, const Visit& visit) {
#pragma unroll
    for (int group = strip; group < groups; ++group) {
#pragma unroll
      for (int turn = 0; turn < lanes / warps; ++turn) {
        const int along = static_cast<int>(threadIdx.x);
        const int across = static_cast<int>(threadIdx.y) + turn * warps;
        visit(entries[group][turn], group * lanes + (system.a_is_transposed ? across : along),
              system.a_is_transposed ? along : across);
      }
    }
  }

  __device__ void fetch(const System<T>& system, int strip) {
    for_each(system, strip, [&](Number<T>& entry, int row, int col) {
      entry = system.a(system.seen(row), system.seen(strip * lanes + col));
    });
  }

  __device__ void share(const System<T>& system, int strip, Shared& shared) {
    __syncthreads();
    for_each(system, strip, [&](const Number<T>& entry, int row, int col) { shared[col][row] = entry; });
    __syncthreads();
  }

  Number<T> entries[groups][lanes / warps];
};

template <Scalar T, int groups>
__device__ void eliminate_strip(int strip, const typename Strip<T>::Shared& a, bool unit_diagonal,
                                Number<T> (&x)[groups][sides_per_warp]) {
  const int lane = static_cast<int>(threadIdx.x);
  const Number<T> scale = unit_diagonal ? Number<T>{1} : reciprocal(a[lane][strip * lanes + lane]);
#pragma unroll 4
  for (int j = 0; j < lanes; ++j) {
#pragma unroll
    for (int side = 0; side < sides_per_warp; ++side) {
      const Number<T> known = from_lane(j, x[strip][side] * scale);
#pragma unroll
      for (int group = strip; group < groups; ++group) {
        const Number<T> updated = minus_product(x[group][side], a[j][group * lanes + lane], known);
        if (group > strip || lane > j) x[group][side] = updated;
      }
    }
  }
#pragma unroll
  for (Number<T>& unknown : x[strip]) unknown = unknown * scale;
}

template <Scalar T>
__global__ void __launch_bounds__(threads) substitute_sides(System<T> system) {
  constexpr int groups = Strip<T>::groups;
  alignas(16) __shared__ typename Strip<T>::Shared a;
  Number<T> x[groups][sides_per_warp];
  const auto for_each_unknown = [&](const auto& visit) {
#pragma unroll
    for (int group = 0; group < groups; ++group) {
#pragma unroll
      for (int side = 0; side < sides_per_warp; ++side) {
        const int row = group * lanes + static_cast<int>(threadIdx.x);
        const Index col = (Index{blockIdx.x} * warps + threadIdx.y) * sides_per_warp + side;
        visit(x[group][side], system.seen(row), std::min(col, system.sides - 1),
              row < system.n && col < system.sides);
      }
    }
  };

  Strip<T> next;
  next.fetch(system, 0);
  for_each_unknown([&](Number<T>& unknown, int i, Index j, bool /*exists*/) { unknown = system.b(i, j); });
#pragma unroll
  for (int strip = 0; strip < groups; ++strip) {
    if (strip * lanes >= system.n) break;
    next.share(system, strip, a);
    next.fetch(system, strip + 1);
    eliminate_strip<T>(strip, a, system.unit_diagonal, x);
  }
  for_each_unknown([&](const Number<T>& unknown, int i, Index j, bool exists) {
    if (exists) system.b.set(i, j, unknown);
  });
}

}  // namespace

template <Scalar T>
void substitute(Worker& worker, const TriangularInput<T>& a, Block<T> b) {
  if (b.is_empty()) return;
  launch(worker, substitute_sides<T>, blocks_for(b.cols, warps * sides_per_warp), dim3(lanes, warps),
         System<T>{a.matrix, b, static_cast<int>(b.rows), b.cols, a.triangle == Triangle::upper,
                   a.diagonal == Diagonal::unit, a.matrix.transposed});
}
TESSERA_INSTANTIATE(substitute);

}  // namespace tessera::detail::gpu
