// Every thread block keeps a copy of the leading square in shared memory, and its own rows below that in
// registers, a piece of one column in each thread. A step needs a single sum over all blocks: the products of
// its column with every other give the reflector, its effect on the later columns, and its overlap with the
// earlier.
#include "codelets/blas/trsm.hpp"
#include "codelets/entrywise/entries.hpp"
#include "codelets/lapack/householder.cuh"
#include "codelets/lapack/narrow_qr.hpp"
#include "codelets/launch.cuh"
#include "codelets/note.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int block_threads = 512;
constexpr int block_rows = 256;

template <Scalar T>
struct Panel {
  using Value = Number<T>;
  static constexpr int width = widest_narrow_qr<T>;
  static constexpr int groups = block_threads / width;  // of threads, one for each column
  static constexpr int own_rows = block_rows / groups;
  using Sums = NoteOf<Value>[width];

  Entries<T> a;
  int rows;
  int cols;
  Entries<T> t;       // gets D = diag(tau)
  Entries<T> system;  // gets D Vᴴ V above the diagonal
  Sums* boards;       // two for each block, since none is more than a step ahead of another
};

template <Scalar T>
class PanelBlock {
  using Value = Number<T>;
  using Shape = Panel<T>;
  static constexpr int width = Shape::width;
  static constexpr int groups = Shape::groups;

 public:
  struct Shared {
    Value top[width][width];  // by rows
    // The step's column and row, as they were before it.
    alignas(16) Value column[2][block_rows];
    Value top_column[2][width];
    Value top_row[2][width];
    Value partial_sums[2][groups][width];
  };

  __device__ PanelBlock(const Shape& panel, Shared& shared) : panel_(panel), shared_(shared) {
    for (int i = group(); i < width; i += groups)
      shared_.top[i][col()] = i < panel.cols && col() < panel.cols ? panel.a(i, col()) : Value{};
#pragma unroll
    for (int r = 0; r < Shape::own_rows; ++r) own_[r] = exists(r) ? panel.a(row(r), col()) : Value{};
  }

  __device__ void eliminate(int j) {
    show_lines(j);
    sum_products(j);
    const Householder<T> h(shared_.top_row[j % 2][j], double{real_part(total(j))});
    const Value overlap = shared_.top_row[j % 2][col()] + conj(h.factor) * total(col());  // vᴴ a
    if (col() == j) tau_ = h.tau;
    if (blockIdx.x == 0 && group() == 0 && col() < panel_.cols) {
      panel_.t.set(col(), j, col() == j ? tau_ : Value{});
      panel_.system.set(col(), j, tau_ * conj(overlap));
    }
    if (col() >= j) reflect(j, h, conj(h.tau) * overlap);
  }

  __device__ void store() const {
    for (int i = group(); blockIdx.x == 0 && i < panel_.cols && col() < panel_.cols; i += groups)
      panel_.a.set(i, col(), shared_.top[i][col()]);
#pragma unroll
    for (int r = 0; r < Shape::own_rows; ++r) {
      if (exists(r)) panel_.a.set(row(r), col(), own_[r]);
    }
  }

 private:
  __device__ static int col() { return static_cast<int>(threadIdx.x) % width; }
  __device__ static int group() { return static_cast<int>(threadIdx.x) / width; }
  __device__ static int place(int r) { return group() * Shape::own_rows + r; }
  [[nodiscard]] __device__ int row(int r) const {
    return panel_.cols + static_cast<int>(blockIdx.x) * block_rows + place(r);
  }
  [[nodiscard]] __device__ bool exists(int r) const { return row(r) < panel_.rows && col() < panel_.cols; }

  __device__ void show_lines(int j) {
    if (group() == j % groups) shared_.top_row[j % 2][col()] = shared_.top[j][col()];
    if (col() == j) {
#pragma unroll
      for (int r = 0; r < Shape::own_rows; ++r) shared_.column[j % 2][place(r)] = own_[r];
#pragma unroll
      for (int i = 0; i < width; i += groups)
        shared_.top_column[j % 2][i + group()] = i + group() > j ? shared_.top[i + group()][j] : Value{};
    }
    __syncthreads();
  }

  // Of what column j has below the diagonal, with each column. Every block gets the same bits.
  __device__ void sum_products(int j) {
    Value halves[2]{};
#pragma unroll
    for (int r = 0; r < Shape::own_rows; ++r)
      halves[r % 2] = halves[r % 2] + conj(shared_.column[j % 2][place(r)]) * own_[r];
    shared_.partial_sums[0][group()][col()] = halves[0] + halves[1];
    __syncthreads();
    typename Shape::Sums* const board = panel_.boards + j % 2 * gridDim.x;
    const auto step = static_cast<unsigned>(j + 1);
    if (group() == 0) board[blockIdx.x][col()].post(total(col(), 0), step);

    Value sum{};
#pragma unroll
    for (int i = 0; i < width; i += groups)
      sum = sum + conj(shared_.top_column[j % 2][i + group()]) * shared_.top[i + group()][col()];
    shared_.partial_sums[1][group()][col()] = sum + own_share_of(board, step);
    __syncthreads();
  }

  // Several reads are under way at a time.
  [[nodiscard]] __device__ static Value own_share_of(const typename Shape::Sums* board, unsigned step) {
    constexpr int at_once = 32 / sizeof(Value);
    Value sum{};
    for (unsigned first = group(); first < gridDim.x; first += at_once * groups) {
      Value terms[at_once]{};
      for (bool complete = false; !complete;) {
        complete = true;
#pragma unroll
        for (int k = 0; k < at_once; ++k) {
          if (const unsigned block = first + k * groups; block < gridDim.x)
            complete &= board[block][col()].read(terms[k], step);
        }
      }
#pragma unroll
      for (const Value term : terms) sum = sum + term;
    }
    return sum;
  }

  [[nodiscard]] __device__ Value total(int column, int stage = 1) const {
    Value sum{};
#pragma unroll
    for (int g = 0; g < groups; ++g) sum = sum + shared_.partial_sums[stage][g][column];
    return sum;
  }

  // a = a − weight · v, where v itself takes the place of column j.
  __device__ void reflect(int j, const Householder<T>& h, Value weight) {
    const bool is_v = col() == j;
    const Value factor = is_v ? h.factor : Value{} - weight * h.factor;
    const auto changed = [&](Value entry, Value x) { return (is_v ? Value{} : entry) + factor * x; };
#pragma unroll
    for (int r = 0; r < Shape::own_rows; ++r) own_[r] = changed(own_[r], shared_.column[j % 2][place(r)]);
#pragma unroll
    for (int first = 0; first < width; first += groups) {
      const int i = first + group();
      Value& entry = shared_.top[i][col()];
      if (i > j) entry = changed(entry, shared_.top_column[j % 2][i]);
      // As a choice between Value{beta} and the difference, nvcc 13.0 leaves the imaginary part undefined.
      if (i == j) entry = is_v ? Value{} : entry - weight;
      if (i == j && is_v) entry = entry + Value{h.beta};
    }
  }

  const Shape& panel_;
  Shared& shared_;
  Value own_[Shape::own_rows];
  Value tau_{};  // of this thread's column
};

template <Scalar T>
__global__ void __launch_bounds__(block_threads) factor_narrow_qr(const __grid_constant__ Panel<T> panel) {
  extern __shared__ uint4 panel_memory[];
  PanelBlock<T> block(panel, *reinterpret_cast<PanelBlock<T>::Shared*>(panel_memory));
  for (int j = 0; j < panel.cols; ++j) block.eliminate(j);
  block.store();
}

}  // namespace

template <Scalar T>
bool try_narrow_qr(Worker& worker, Block<T> a, Block<T> t) {
  using Sums = Panel<T>::Sums;
  constexpr std::size_t shared_bytes = sizeof(typename PanelBlock<T>::Shared);
  const unsigned blocks = std::max(blocks_for(a.rows - a.cols, block_rows), 1U);
  if (a.cols > widest_narrow_qr<T> ||
      blocks > resident_blocks(factor_narrow_qr<T>, block_threads, shared_bytes))
    return false;
  Sums* const boards = worker.scratch<Sums>(2 * Index{blocks});
  worker.set_to_zero(boards, 2 * sizeof(Sums) * blocks);
  const Block<T> system = scratch_block<T>(worker, a.cols, a.cols);
  launch_together(worker, factor_narrow_qr<T>, {blocks, block_threads, shared_bytes},
                  Panel<T>{a, static_cast<int>(a.rows), static_cast<int>(a.cols), t, system, boards});
  trsm(worker, Side::left, TriangularInput<T>{system, Triangle::upper, Diagonal::unit}, t);
  return true;
}
TESSERA_INSTANTIATE(try_narrow_qr);

}  // namespace tessera::detail::gpu
