// What the kernels of the chase work on.
#pragma once

#include "codelets/number.hpp"
#include "codelets/spectral/sweeps.hpp"
#include "runtime/starpu/worker.hpp"

namespace tessera::detail {

// A band's column is stored with room for the bulges on both sides of it.
inline constexpr Index band_heights = 3;

// Two neighbouring ranges of a band's columns.
template <Scalar T>
struct BandColumns {
  Index width;
  Index split;  // the first column of the second
  Number<T>* end_of_first;
  Number<T>* second;

  [[nodiscard]] TESSERA_KERNEL Number<T>* at(Index i, Index j) const {
    return (j < split ? end_of_first : second) + ((j - split) * band_heights * width + width + i - j);
  }
};

// Where each step's reflector lies, with tau in the place of its leading 1.
template <Scalar T>
struct ReflectorSlots {
  Number<T>* data = nullptr;  // if they are kept at all
  Index offset = 0;
  Index sweep_stride = 0;
  Index width = 0;

  [[nodiscard]] TESSERA_KERNEL Number<T>* at(Index sweep, Index step, Index row = 0) const {
    return data + (offset + sweep * sweep_stride + step * width + row);
  }
};

template <Scalar T>
struct ChaseJob {
  Stretch stretch;
  bool hermitian;
  BandColumns<T> band;
  ReflectorSlots<T> left;
  ReflectorSlots<T> right;
  ReflectorSlots<T> before;  // the right reflectors of the previous stretch
};

namespace cpu {
template <Scalar T>
void run_chase(Worker& worker, const ChaseJob<T>& job);
}

namespace gpu {
template <Scalar T>
void run_chase(Worker& worker, const ChaseJob<T>& job);

// Several times as fast, for whole sweeps through a band of the widest kind. Returns false, and does nothing,
// for others, and if the GPU cannot hold a thread block for each step.
template <Scalar T>
[[nodiscard]] bool try_systolic_chase(Worker& worker, const ChaseJob<T>& job);
}  // namespace gpu

}  // namespace tessera::detail
