// Bulge chasing as a pipeline: a thread block runs one sweep at a time, two steps behind the previous sweep.
// Blocks draw sweeps from a counter, so each waits only for one that is already running. That cannot
// deadlock, however few of them the GPU has room for.
#include "codelets/launch.cuh"
#include "codelets/spectral/chase.hpp"
#include "codelets/spectral/square_reflectors.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr Index sweep_lag = 2;

// Counters in global memory, zeros at first. Every thread of a block makes each call.
struct Pipeline {
  int* drawn;
  volatile int* steps_done;  // of each sweep

  [[nodiscard]] __device__ int draw() const {
    __shared__ int scheduling;
    if (threadIdx.x == 0) scheduling = atomicAdd(drawn, 1);
    __syncthreads();
    return scheduling;
  }

  // Another warp than the one that publishes, so that the two fences overlap.
  __device__ void await(int scheduling, Index steps) const {
    if (threadIdx.x == warpSize) {
      while (steps_done[scheduling] < steps) {
      }
      __threadfence();
    }
    __syncthreads();
  }

  __device__ void publish(int scheduling, Index steps) const {
    __syncthreads();
    if (threadIdx.x != 0) return;
    __threadfence();
    steps_done[scheduling] = static_cast<int>(steps);
  }
};

template <Scalar T>
struct Strided {
  Number<T>* data;
  Index ld;
  [[nodiscard]] __device__ Number<T>* at(Index i, Index j) const { return data + i + j * ld; }
};

// A block of the band on its way between global and shared memory, padded with zeros.
template <Scalar T>
class Patch {
 public:
  __device__ Patch(Strided<T> band, Index top, Index left, int rows, int cols, bool hermitian)
      : row_(band.at(top + row(), left)),
        ld_(band.ld),
        cols_(row() >= rows ? 0 : min(cols, hermitian ? row() + 1 : cols)),
        hermitian_(hermitian) {
#pragma unroll
    for (int e = 0; e < share<T>; ++e) entries_[e] = col(e) < cols_ ? row_[col(e) * ld_] : Number<T>{};
  }

  __device__ void stage(Square<T>& square) const {
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      if (!hermitian_ || col(e) < row()) square(row(), col(e)) = entries_[e];
      if (hermitian_ && col(e) < row()) square(col(e), row()) = conj(entries_[e]);
      if (hermitian_ && col(e) == row()) square(row(), row()) = Number<T>{real_part(entries_[e])};
    }
    __syncthreads();
  }

  __device__ void store(Square<T>& square) const {
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      if (col(e) < cols_) row_[col(e) * ld_] = square(row(), col(e));
    }
  }

 private:
  __device__ static int row() { return static_cast<int>(threadIdx.x) % widest_band<T>; }
  __device__ static int col(int e) { return static_cast<int>(threadIdx.x) / widest_band<T> + e * line_lanes; }

  Number<T>* row_;
  Index ld_;
  int cols_;  // that this thread's row has in the band
  bool hermitian_;
  Number<T> entries_[share<T>];
};

template <Scalar T>
struct Chase {
  Sweeps sweeps;
  bool hermitian;
  Strided<T> band;
  Strided<T> left_record;  // null if there is none
  Strided<T> right_record;

  __device__ void run_step(Index s, Index k, Square<T>& square, LaneReflector<T>& right) const {
    const Index top = sweeps.top(s, k);
    const int n = static_cast<int>(sweeps.length(s, k));
    const int bulge_cols = k == 0 ? 1 : static_cast<int>(sweeps.width);
    const Patch<T> bulge(band, top, top - bulge_cols, n, bulge_cols, false);
    const Patch<T> diagonal(band, top, top, n, n, hermitian);
    const auto record = [&](const LaneReflector<T>& h, Strided<T> target) {
      if (target.data != nullptr) h.record(target.at(k * sweeps.width, s - sweeps.first), n);
    };

    bulge.stage(square);
    right.apply(Rows<T>{square});
    LaneReflector<T> left;
    left.clear_first(Columns<T>{square});
    record(left, left_record);
    bulge.store(square);
    __syncthreads();

    diagonal.stage(square);
    left.apply(Columns<T>{square});
    if (hermitian) {
      right = left;
      right.apply(Rows<T>{square});
    } else {
      right.clear_first(Rows<T>{square});
    }
    record(right, right_record);
    diagonal.store(square);
  }
};

template <Scalar T>
__global__ void __launch_bounds__(square_threads<T>) run_sweeps(Chase<T> chase, Pipeline pipeline) {
  __shared__ Square<T> square;
  const Sweeps& sweeps = chase.sweeps;
  for (int scheduling = pipeline.draw(); scheduling < sweeps.count; scheduling = pipeline.draw()) {
    const Index s = sweeps.first + scheduling;
    const Index steps = sweeps.steps(s);
    const Index steps_ahead = sweeps.steps(s - 1);
    LaneReflector<T> right;
    for (Index k = 0; k < steps; ++k) {
      if (scheduling > 0) pipeline.await(scheduling - 1, std::min(k + sweep_lag, steps_ahead));
      chase.run_step(s, k, square, right);
      pipeline.publish(scheduling, k + 1);
    }
  }
}

}  // namespace

template <Scalar T>
void chase(Worker& worker, Condensed form, Sweeps sweeps, Block<T> band,
           const std::vector<Block<T>>& records) {
  int* counters = worker.scratch<int>(1 + sweeps.count);
  worker.set_to_zero(counters, static_cast<std::size_t>(1 + sweeps.count) * sizeof(int));
  const auto strided = [](const Block<T>& block) {
    return Strided<T>{reinterpret_cast<Number<T>*>(block.data()), block.ld};
  };
  const auto record = [&](std::size_t side) {
    return side < records.size() ? strided(records[side]) : Strided<T>{};
  };
  const unsigned sweeps_in_flight = blocks_for(sweeps.steps(sweeps.first), sweep_lag) + 1;
  launch(worker, run_sweeps<T>, sweeps_in_flight, square_threads<T>,
         Chase<T>{sweeps, form == Condensed::tridiagonal, strided(band), record(0), record(1)},
         Pipeline{counters, counters + 1});
}
TESSERA_INSTANTIATE(chase);

}  // namespace tessera::detail::gpu
