// What the GPU's two kernels for the chase have in common.
#pragma once

#include "codelets/spectral/square_reflectors.cuh"

namespace tessera::detail::gpu {

// A position in a square whose first row and column lie at `lead`.
template <Scalar T>
__device__ int wrapped(int position, int lead) {
  return (position + lead) & (widest_band<T> - 1);
}

// One of a step's two blocks, on its way between the band and shared memory. Zeros pad it.
template <Scalar T>
class Patch {
 public:
  [[nodiscard]] __device__ static Patch bulge(const ChaseJob<T>& job, Index sweep, Index step) {
    const int cols = step == 0 ? 1 : static_cast<int>(job.band.width);
    return {job, sweep, step, cols, cols, false};
  }
  [[nodiscard]] __device__ static Patch diagonal(const ChaseJob<T>& job, Index sweep, Index step) {
    return {job, sweep, step, 0, static_cast<int>(job.stretch.sweeps.length(sweep, step)), job.hermitian};
  }

  __device__ void fetch() {
#pragma unroll
    for (int e = 0; e < share<T>; ++e) entries_[e] = col(e) < cols_ ? *in_band(e) : Number<T>{};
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

  __device__ void store(Square<T>& square, int lead = 0) const {
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      if (col(e) < cols_) *in_band(e) = square(wrapped<T>(row(), lead), wrapped<T>(col(e), lead));
    }
  }

  __device__ void erase() const {
#pragma unroll
    for (int e = 0; e < share<T>; ++e) {
      if (col(e) < cols_) *in_band(e) = {};
    }
  }

 private:
  __device__ Patch(const ChaseJob<T>& job, Index sweep, Index step, int left_of_top, int cols, bool hermitian)
      : band_(job.band),
        top_(job.stretch.sweeps.top(sweep, step)),
        left_(top_ - left_of_top),
        cols_(row() >= job.stretch.sweeps.length(sweep, step) ? 0 : min(cols, hermitian ? row() + 1 : cols)),
        hermitian_(hermitian) {}

  __device__ static int row() { return static_cast<int>(threadIdx.x) % widest_band<T>; }
  __device__ static int col(int e) { return static_cast<int>(threadIdx.x) / widest_band<T> + e * line_lanes; }
  [[nodiscard]] __device__ Number<T>* in_band(int e) const { return band_.at(top_ + row(), left_ + col(e)); }

  const BandColumns<T>& band_;
  Index top_;
  Index left_;
  int cols_;  // that this thread's row has in the band
  bool hermitian_;
  Number<T> entries_[share<T>];
};

template <Scalar T>
__device__ void record(const LaneReflector<T>& h, const Sweeps& sweeps, const ReflectorSlots<T>& slots,
                       Index sweep, Index step, int lead = 0) {
  if (slots.data == nullptr || threadIdx.x >= widest_band<T>) return;
  Number<T>* const slot = slots.at(sweep, step);
  const auto length = static_cast<int>(sweeps.length(sweep, step));
  h.pack(lead, [&](int position, Number<T> entry) {
    if (const int i = wrapped<T>(position, -lead); i < length) slot[i] = entry;
  });
}

}  // namespace tessera::detail::gpu
