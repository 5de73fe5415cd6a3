// Discrete Fourier transforms inside a task's body.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

#include "runtime/starpu/worker.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

// Entry k becomes Σⱼ xⱼ exp(∓2πi jk / n). Neither divides by n.
enum class Fourier : std::uint8_t { forward, backward };

// The shortest length from `least` on whose transforms run at full speed.
Index fast_fft_length(Index least);

// Transforms each column in place. The block is seen as it is stored, and may have any number of rows.
namespace cpu {
template <std::floating_point R>
void fft(Worker& worker, Fourier direction, Block<std::complex<R>> columns);

// The same for real columns of length 2m, in half the time. Each lies at the start of a column of m + 1
// complex numbers, which are the first entries of its transform.
template <std::floating_point R>
void real_fft(Worker& worker, Fourier direction, Block<std::complex<R>> columns);
}  // namespace cpu

namespace gpu {
template <std::floating_point R>
void fft(Worker& worker, Fourier direction, Block<std::complex<R>> columns);
}

}  // namespace tessera::detail
