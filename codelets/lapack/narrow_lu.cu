// Each thread keeps one row in registers, and no row moves until the end: a thread only notes the place that
// LAPACK's swaps would have taken it to. For each column, every thread block posts its best row on a board in
// global memory, and reads the best of all.
#include <climits>

#include "codelets/entrywise/entries.hpp"
#include "codelets/launch.cuh"
#include "codelets/ldl/pivot.hpp"
#include "codelets/leaves.hpp"
#include "codelets/note.cuh"
#include "codelets/warp.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr int rows_per_block = 512;
constexpr int most_blocks = 5 * lanes;

// The largest magnitude wins, and of equals the first place, as in LAPACK. Magnitudes compare as their bits
// do.
struct Bid {
  unsigned high = 0;
  unsigned low = 0;
  unsigned place = UINT_MAX;

  [[nodiscard]] __device__ bool beats(const Bid& other) const {
    if (high != other.high) return high > other.high;
    return low != other.low ? low > other.low : place < other.place;
  }

  [[nodiscard]] __device__ Bid best_of_warp() const {
    Bid best;
    best.high = __reduce_max_sync(all_lanes, high);
    best.low = __reduce_max_sync(all_lanes, high == best.high ? low : 0);
    best.place = __reduce_min_sync(all_lanes, high == best.high && low == best.low ? place : UINT_MAX);
    return best;
  }
};

template <class N>
__device__ Bid bid_for(N x, int place) {
  double size = 0;
  if constexpr (std::floating_point<N>) {
    size = fabs(x);
  } else {
    size = fabs(x.re) + fabs(x.im);
  }
  return {static_cast<unsigned>(__double2hiint(size)), static_cast<unsigned>(__double2loint(size)),
          static_cast<unsigned>(place)};
}

// A block is at most one step ahead of another, so steps take turns with two boards.
struct Board {
  Note bids[most_blocks][2];
  Note rows[most_blocks][lanes];
};

struct Move {
  int from;
  int to;
};

template <Scalar T>
struct alignas(16) Row {
  Number<T> entries[NarrowLu<T>::widest];

  [[nodiscard]] __device__ uint2& words_of_lane() { return reinterpret_cast<uint2*>(entries)[threadIdx.x]; }
};

// For the first warp, which has the best bid of its block, and its row. Replaces both by the best of all.
template <Scalar T>
__device__ Bid best_of_blocks(Board& board, unsigned step, Bid bid, Row<T>& row) {
  const unsigned lane = threadIdx.x;
  if (lane < 2)
    board.bids[blockIdx.x][lane].post(lane == 0 ? uint2{bid.high, bid.low} : uint2{bid.place, 0}, step);
  board.rows[blockIdx.x][lane].post(row.words_of_lane(), step);

  unsigned bidder = 0;
  for (bool complete = false; !complete;) {
    complete = true;
    bid = {};
#pragma unroll
    for (unsigned block = lane; block < lane + most_blocks; block += lanes) {
      if (block >= gridDim.x) break;
      uint2 size;
      uint2 place;
      complete &= board.bids[block][0].read(size, step);
      complete &= board.bids[block][1].read(place, step);
      if (const Bid other{size.x, size.y, place.x}; other.beats(bid)) {
        bid = other;
        bidder = block;
      }
    }
  }
  const Bid best = bid.best_of_warp();
  const unsigned winner = __reduce_max_sync(all_lanes, bid.place == best.place ? bidder : 0);
  uint2 words;
  while (!board.rows[winner][lane].read(words, step)) {
  }
  row.words_of_lane() = words;
  return best;
}

// Every thread learns the pivot's place, and finds its row in `pivot`, with zeros from `live` on.
template <Scalar T>
__device__ int choose_pivot(Board* boards, unsigned step, const Bid& own, const Row<T>& row, int live,
                            Row<T>& pivot) {
  __shared__ unsigned bids_of_warps[rows_per_block / lanes][3];
  __shared__ int chosen;
  const unsigned lane = threadIdx.x % lanes;
  if (const Bid best = own.best_of_warp(); lane == 0)
    *reinterpret_cast<Bid*>(bids_of_warps[threadIdx.x / lanes]) = best;
  __syncthreads();
  Bid best = reinterpret_cast<const Bid*>(bids_of_warps[lane % (rows_per_block / lanes)])->best_of_warp();
  if (own.place == best.place && own.place != UINT_MAX) pivot = row;
  __syncthreads();
  if (threadIdx.x < lanes) {
    if (gridDim.x > 1) best = best_of_blocks(boards[step % 2], step, best, pivot);
    __syncwarp();
    for (int j = live + static_cast<int>(lane); j < NarrowLu<T>::widest; j += lanes) pivot.entries[j] = {};
    if (lane == 0) chosen = static_cast<int>(best.place);
  }
  __syncthreads();
  return chosen;
}

// The row turns by one entry a step, so that the loop over steps needs no unrolling to keep it in registers.
template <Scalar T>
__device__ void eliminate_and_turn(Row<T>& row, const Row<T>& pivot, bool is_below) {
  constexpr int width = NarrowLu<T>::widest;
  const Number<T> multiplier = is_below ? ratio(row.entries[0], pivot.entries[0]) : Number<T>{};
  const Number<T> finished = is_below ? multiplier : row.entries[0];
#pragma unroll
  for (int k = 1; k < width; ++k)
    row.entries[k - 1] = minus_product(row.entries[k], multiplier, pivot.entries[k]);
  row.entries[width - 1] = finished;
}

template <Scalar T>
__global__ void __launch_bounds__(rows_per_block)
    factor_narrow(Number<T>* a, Index ld, int rows, int cols, int first, Board* boards, Move* moves,
                  Index* pivots) {
  constexpr int width = NarrowLu<T>::widest;
  __shared__ Row<T> pivot;
  const int origin = static_cast<int>(blockIdx.x * rows_per_block + threadIdx.x);
  Row<T> row;
#pragma unroll
  for (int j = 0; j < width; ++j)
    row.entries[j] = origin < rows && j < cols ? a[origin + j * ld] : Number<T>{};

  int place = origin;
#pragma unroll 1
  for (int j = 0; j < cols; ++j) {
    const bool bids = origin < rows && place >= j;
    const int chosen = choose_pivot(boards, static_cast<unsigned>(first + j + 1),
                                    bids ? bid_for(row.entries[0], place) : Bid{}, row, width - j, pivot);
    if (origin == 0) pivots[first + j] = first + chosen + 1;
    if (place == chosen || place == j) place = chosen + j - place;
    eliminate_and_turn(row, pivot, place > j && !(pivot.entries[0] == Number<T>{}));
  }

  if (origin >= rows) return;
#pragma unroll
  for (int k = 0; k < width; ++k) {
    if (const int j = k - (width - cols); j >= 0) a[place + j * ld] = row.entries[k];
  }
  // Rows that move among the first ones are listed twice, which does no harm.
  if (place < cols) moves[place] = {origin, place};
  if (origin < cols) moves[cols + origin] = {origin, place};
}

// In all columns but `skipped` of them from `first` on.
template <class N>
__global__ void move_other_rows(N* rows, Index ld, int cols, int first, int skipped, const Move* moves) {
  const Move move = moves[threadIdx.x];
  const int number = static_cast<int>(blockIdx.x * blockDim.y + threadIdx.y);
  N* column = rows + (number < first ? number : number + skipped) * ld;
  const bool exists = number < cols - skipped;
  const N entry = exists ? column[move.from] : N{};
  __syncthreads();
  if (exists) column[move.to] = entry;
}

}  // namespace

template <Scalar T>
bool NarrowLu<T>::takes(Index rows) {
  return rows <= Index{rows_per_block} * std::min(multiprocessors(), most_blocks);
}

template <Scalar T>
NarrowLu<T>::NarrowLu(Worker& worker, Block<T> panel, Index* pivots)
    : worker_(&worker),
      panel_(panel),
      pivots_(pivots),
      board_(worker.scratch<Board>(2)),
      moves_(worker.scratch<Move>(2 * widest)) {
  worker.set_to_zero(board_, 2 * sizeof(Board));
}

template <Scalar T>
void NarrowLu<T>::factor(Index first, Index cols) const {
  auto* const moves = static_cast<Move*>(moves_);
  auto* const rows_from_first = reinterpret_cast<Number<T>*>(panel_.data()) + first;
  const Index rows = panel_.rows - first;
  launch_together(*worker_, factor_narrow<T>, {blocks_for(rows, rows_per_block), rows_per_block},
                  rows_from_first + first * panel_.ld, panel_.ld, static_cast<int>(rows),
                  static_cast<int>(cols), static_cast<int>(first), static_cast<Board*>(board_), moves,
                  pivots_);
  if (cols == panel_.cols) return;
  const dim3 threads(static_cast<unsigned>(2 * cols), 1024 / (2 * widest));
  launch(*worker_, move_other_rows<Number<T>>, blocks_for(panel_.cols - cols, threads.y), threads,
         rows_from_first, panel_.ld, static_cast<int>(panel_.cols), static_cast<int>(first),
         static_cast<int>(cols), moves);
}

TESSERA_INSTANTIATE_CLASS(NarrowLu);

}  // namespace tessera::detail::gpu
