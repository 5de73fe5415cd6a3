// Bulge chasing as a pipeline: a thread block runs one sweep at a time, two steps behind the previous sweep.
#include "codelets/launch.cuh"
#include "codelets/spectral/chase_step.cuh"
#include "codelets/spectral/pipeline.cuh"
#include "tiles/instantiate.hpp"

namespace tessera::detail::gpu {
namespace {

constexpr Index sweep_lag = 2;

template <Scalar T>
__device__ void run_step(const ChaseJob<T>& job, Index sweep, Index step, Square<T>& square,
                         LaneReflector<T>& right) {
  const auto nothing = [](Number<T> /*beta*/) {};
  Patch<T> bulge = Patch<T>::bulge(job, sweep, step);
  Patch<T> diagonal = Patch<T>::diagonal(job, sweep, step);
  bulge.fetch();
  diagonal.fetch();

  bulge.stage(square);
  right.apply(Rows<T>{square});
  LaneReflector<T> left;
  left.clear_leading(Columns<T>{square}, 0, nothing);
  record(left, job.stretch.sweeps, job.left, sweep, step);
  bulge.store(square);
  __syncthreads();

  diagonal.stage(square);
  left.apply(Columns<T>{square});
  if (job.hermitian) {
    right = left;
    right.apply(Rows<T>{square});
  } else {
    right.clear_leading(Rows<T>{square}, 0, nothing);
  }
  record(right, job.stretch.sweeps, job.right, sweep, step);
  diagonal.store(square);
  __syncthreads();
}

template <Scalar T>
__global__ void __launch_bounds__(square_threads<T>)
    run_sweeps(const __grid_constant__ ChaseJob<T> job, Pipeline pipeline) {
  __shared__ Square<T> square;
  const Stretch& stretch = job.stretch;
  for (int item = pipeline.draw(); item < stretch.sweeps.count; item = pipeline.draw()) {
    const Index sweep = stretch.sweeps.first + item;
    const Index first = stretch.first_step(sweep);
    const Index end = stretch.end_step(sweep);
    const Index end_ahead = stretch.end_step(sweep - 1);
    __syncthreads();
    pipeline.publish(item, first);
    LaneReflector<T> right;
    if (first > 0 && first < end) {
      const Number<T>* const slot = job.before.at(sweep, first - 1);
      right.unpack(0, [&](int i) { return i < job.band.width ? slot[i] : Number<T>{}; });
    }
    for (Index step = first; step < end; ++step) {
      if (item > 0) pipeline.await(item - 1, std::min(step + sweep_lag, end_ahead));
      __syncthreads();
      run_step(job, sweep, step, square, right);
      pipeline.publish(item, step + 1);
    }
  }
}

}  // namespace

template <Scalar T>
void run_chase(Worker& worker, const ChaseJob<T>& job) {
  if (try_systolic_chase(worker, job)) return;
  const Index count = job.stretch.sweeps.count;
  launch(worker, run_sweeps<T>, static_cast<unsigned>(std::min(count, job.stretch.most_steps())),
         square_threads<T>, job, Pipeline(worker, count));
}
TESSERA_INSTANTIATE(run_chase);

}  // namespace tessera::detail::gpu
