#include "codelets/lapack/rotate_factor.hpp"
#include "codelets/launch.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int rows_at_once = 128;
constexpr int columns_at_once = 16;

template <Scalar T, int width>
struct RotatedRows {
  const Rotation<T, width>* given;
  Rotation<T, width>* made;
  Number<T>* l;
  Rotation<T, width>::Row* v;
  Index ld;
  int rows;
  int cols;
  Change change;
};

template <class Value>
__device__ void copy_together(const Value* source, int count, Value* target) {
  const int words = count * static_cast<int>(sizeof(Value) / sizeof(int));
  for (int word = static_cast<int>(threadIdx.x); word < words; word += rows_at_once)
    reinterpret_cast<int*>(target)[word] = reinterpret_cast<const int*>(source)[word];
}

// A thread keeps one row of V, and takes its row of L through shared memory, a few columns at a time. To make
// the rotations, one thread block takes a square on the diagonal.
template <Scalar T, int width, bool makes>
__global__ void __launch_bounds__(rows_at_once) rotate_each_row(RotatedRows<T, width> job) {
  __shared__ Number<T> entries[columns_at_once][rows_at_once];
  __shared__ Rotation<T, width> rotations[columns_at_once];
  const int own = static_cast<int>(blockIdx.x * rows_at_once + threadIdx.x);
  const int row = min(own, job.rows - 1);
  typename Rotation<T, width>::Row v = job.v[row];
  for (int first = 0; first < job.cols; first += columns_at_once) {
    const int count = min(columns_at_once, job.cols - first);
#pragma unroll
    for (int j = 0; j < columns_at_once; ++j)
      entries[j][threadIdx.x] = job.l[row + (first + min(j, count - 1)) * job.ld];
    if (!makes) copy_together(job.given + first, count, rotations);
    __syncthreads();
    for (int j = 0; j < count; ++j) {
      Number<T> entry = entries[j][threadIdx.x];
      if (makes && own == first + j) rotations[j].make(job.change, entry, v);
      if (makes) __syncthreads();
      if (!makes || own > first + j) rotations[j].apply(job.change, entry, v);
      if (own < job.rows) job.l[row + (first + j) * job.ld] = entry;
    }
    if (makes) copy_together(rotations, count, job.made + first);
    __syncthreads();
  }
  if (own < job.rows) job.v[row] = v;
}

template <Scalar T, int width>
void rotate_rows_of_width(Worker& worker, Change change, const T* given, T* made, Block<T> l, Block<T> v) {
  using Each = Rotation<T, width>;
  const auto start = [&](auto kernel, Index row, Index rows, Index col, Index cols) {
    const Each* const rotations = reinterpret_cast<const Each*>(made == nullptr ? given : made) + col;
    launch(worker, kernel, blocks_for(rows, rows_at_once), rows_at_once,
           RotatedRows<T, width>{rotations, made == nullptr ? nullptr : reinterpret_cast<Each*>(made) + col,
                                 reinterpret_cast<Number<T>*>(l.data()) + row + col * l.ld,
                                 reinterpret_cast<Each::Row*>(v.data()) + row, l.ld, static_cast<int>(rows),
                                 static_cast<int>(cols), change});
  };
  if (made == nullptr) return start(rotate_each_row<T, width, false>, 0, l.rows, 0, l.cols);
  for (Index first = 0; first < l.cols; first += rows_at_once) {
    const Index side = std::min<Index>(rows_at_once, l.cols - first);
    start(rotate_each_row<T, width, true>, first, side, first, side);
    if (first + side < l.rows)
      start(rotate_each_row<T, width, false>, first + side, l.rows - first - side, first, side);
  }
}

}  // namespace

template <Scalar T>
void rotate_rows(Worker& worker, Change change, const T* given, T* made, Block<T> l, Block<T> v) {
  with_rotated_width(v.rows,
                     [&]<int width> { rotate_rows_of_width<T, width>(worker, change, given, made, l, v); });
}
TESSERA_INSTANTIATE(rotate_rows);

}  // namespace tessera::detail::gpu
