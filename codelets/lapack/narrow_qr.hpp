// Householder QR of a narrow panel in one kernel, for which the host never waits.
#pragma once

#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

template <Scalar T>
inline constexpr int widest_narrow_qr = sizeof(T) > 8 ? 32 : 64;

namespace gpu {

// Leaves what geqrt would, for part of a matrix whose largest entry is near 1. Returns false, and does
// nothing, if the panel is too wide, or too tall for the GPU's registers.
template <Scalar T>
[[nodiscard]] bool try_narrow_qr(Worker& worker, Block<T> a, Block<T> t);

}  // namespace gpu
}  // namespace tessera::detail
