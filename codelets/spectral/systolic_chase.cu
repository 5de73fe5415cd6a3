// Bulge chasing in a systolic array: thread block k runs step k of every sweep, and keeps its two blocks in
// shared memory. From one sweep to the next they move down the band by one entry. So the block passes its
// first row up to block k − 1, and the row that it gets from block k + 1 takes that one's place in the
// squares, which wrap round. Reflectors travel the other way.
#include "codelets/launch.cuh"
#include "codelets/note.cuh"
#include "codelets/spectral/chase_step.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

// What a thread block has sent. Sweeps take turns with two of them.
template <Scalar T>
struct Outbox {
  NoteOf<Number<T>> reflector[widest_band<T>];
  NoteOf<Number<T>> beta;  // of the first row, which is all that the bulge above waits for
  NoteOf<Number<T>> row[widest_band<T>];
};

template <Scalar T>
class Cell {
  using Value = Number<T>;
  static constexpr int width = widest_band<T>;

 public:
  struct Shared {
    Square<T> bulge;
    Square<T> diagonal;
    Value reflector[width];
  };

  __device__ Cell(const ChaseJob<T>& job, Outbox<T>* outboxes, Shared& shared)
      : job_(job),
        outboxes_(outboxes),
        shared_(shared),
        turns_(static_cast<int>(sweeps().rows(sweeps().first)) - step() * width) {}

  __device__ void run() {
    // The band must have zeros where the blocks leave it.
    take(Patch<T>::bulge(job_, sweeps().first, step()), shared_.bulge);
    take(Patch<T>::diagonal(job_, sweeps().first, step()), shared_.diagonal);
    __threadfence();
    __syncthreads();
    for (; turn_ < turns_; ++turn_) {
      const LaneReflector<T> left = clear_bulge();
      reflect_diagonal(left);
      if (turn_ + 1 == sweeps().count) return store();
    }
  }

 private:
  __device__ static int step() { return static_cast<int>(blockIdx.x); }
  __device__ static int thread() { return static_cast<int>(threadIdx.x); }
  [[nodiscard]] __device__ const Sweeps& sweeps() const { return job_.stretch.sweeps; }
  [[nodiscard]] __device__ Index sweep() const { return sweeps().first + turn_; }
  [[nodiscard]] __device__ int lead() const { return wrapped<T>(turn_, 0); }
  [[nodiscard]] __device__ int last() const { return wrapped<T>(turn_, -1); }
  [[nodiscard]] __device__ Outbox<T>& outbox(int block, int turn) const {
    return outboxes_[2 * block + turn % 2];
  }
  [[nodiscard]] __device__ unsigned stamp() const { return static_cast<unsigned>(turn_) + 1; }

  __device__ static void take(Patch<T> patch, Square<T>& square) {
    patch.fetch();
    patch.stage(square);
    patch.erase();
  }

  __device__ void store() const {
    __threadfence();
    Patch<T>::bulge(job_, sweep(), step()).store(shared_.bulge, lead());
    Patch<T>::diagonal(job_, sweep(), step()).store(shared_.diagonal, lead());
  }

  // Of the row that the block below passed up in the last sweep. There is none beyond the end of the band.
  [[nodiscard]] __device__ Value from_below(const NoteOf<Value>& note) const {
    return turn_ <= turns_ - width ? note.await(stamp() - 1) : Value{};
  }

  // The first column of the diagonal block becomes the bulge's last, which in block 0 is its only one.
  __device__ void move_bulge() const {
    const int col = step() == 0 ? lead() : last();
    const int i = thread();
    if (i != col) shared_.bulge(last(), i) = {};
    shared_.bulge(i, col) =
        i == last() ? from_below(outbox(step() + 1, turn_ - 1).beta) : shared_.diagonal(i, last());
  }

  __device__ void move_diagonal() const {
    const int j = thread();
    const Value entry = from_below(outbox(step() + 1, turn_ - 1).row[j]);
    shared_.diagonal(j, last()) = job_.hermitian ? conj(entry) : Value{};
    shared_.diagonal(last(), j) = entry;
  }

  __device__ void pass_down(const LaneReflector<T>& h) const {
    h.pack(lead(), [&](int i, Value entry) { outbox(step(), turn_).reflector[i].post(entry, stamp()); });
  }

  [[nodiscard]] __device__ LaneReflector<T> clear_bulge() const {
    if (turn_ > 0 && thread() < width) move_bulge();
    if (const int i = thread() - width; step() > 0 && i >= 0 && i < width)
      shared_.reflector[i] = outbox(step() - 1, turn_).reflector[i].await(stamp());
    __syncthreads();
    LaneReflector<T> h;
    if (step() > 0) {
      h.unpack(lead(), [&](int i) { return shared_.reflector[i]; });
      h.apply(Rows<T>{shared_.bulge});
    }
    h.clear_leading(Columns<T>{shared_.bulge}, lead(), [&](Value beta) {
      if (job_.hermitian) pass_down(h);
      if (thread() == width) outbox(step(), turn_).beta.post(beta, stamp());
    });
    return h;
  }

  __device__ void reflect_diagonal(LaneReflector<T> h) const {
    if (turn_ > 0 && thread() < width) move_diagonal();
    __syncthreads();
    h.apply(Columns<T>{shared_.diagonal});
    record(h, sweeps(), job_.left, sweep(), step(), lead());
    if (job_.hermitian) {
      h.apply(Rows<T>{shared_.diagonal});
    } else {
      h.clear_leading(Rows<T>{shared_.diagonal}, lead(), [&](Value /*beta*/) { pass_down(h); });
      record(h, sweeps(), job_.right, sweep(), step(), lead());
    }
    if (thread() < width) pass_up(thread());
  }

  // What leaves block 0 is finished.
  __device__ void pass_up(int j) const {
    if (step() > 0)
      return outbox(step(), turn_)
          .row[j]
          .post((j == lead() ? shared_.diagonal : shared_.bulge)(lead(), j), stamp());
    if (j != lead() || turn_ + 1 == sweeps().count) return;
    const Index top = sweeps().top(sweep(), 0);
    *job_.band.at(top, top - 1) = shared_.bulge(j, j);
    *job_.band.at(top, top) = shared_.diagonal(j, j);
  }

  const ChaseJob<T>& job_;
  Outbox<T>* outboxes_;
  Shared& shared_;
  int turns_;     // until this step runs off the end of the band
  int turn_ = 0;  // the sweep, from the job's first
};

template <Scalar T>
__global__ void __launch_bounds__(square_threads<T>, 2)
    run_cells(const __grid_constant__ ChaseJob<T> job, Outbox<T>* outboxes) {
  extern __shared__ uint4 cell_memory[];
  Cell<T>(job, outboxes, *reinterpret_cast<Cell<T>::Shared*>(cell_memory)).run();
}

}  // namespace

template <Scalar T>
bool try_systolic_chase(Worker& worker, const ChaseJob<T>& job) {
  constexpr std::size_t shared_bytes = sizeof(typename Cell<T>::Shared);
  const Sweeps& sweeps = job.stretch.sweeps;
  const Index cells = sweeps.steps(sweeps.first);
  if (!job.stretch.is_whole() || sweeps.width != widest_band<T> ||
      cells > resident_blocks(run_cells<T>, square_threads<T>, shared_bytes))
    return false;
  auto* const outboxes = worker.scratch<Outbox<T>>(2 * cells);
  worker.set_to_zero(outboxes, 2 * static_cast<std::size_t>(cells) * sizeof(Outbox<T>));
  launch_together(worker, run_cells<T>, {static_cast<unsigned>(cells), square_threads<T>, shared_bytes}, job,
                  outboxes);
  return true;
}
TESSERA_INSTANTIATE(try_systolic_chase);

}  // namespace tessera::detail::gpu
