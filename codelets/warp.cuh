#pragma once

#include "codelets/number.hpp"

namespace tessera::detail::gpu {

inline constexpr int lanes = 32;
inline constexpr unsigned all_lanes = ~0U;

template <class N, class Shuffle>
__device__ __forceinline__ N shuffled(N x, const Shuffle& shuffle) {
  if constexpr (std::is_arithmetic_v<N>) {
    return shuffle(x);
  } else {
    return {shuffle(x.re), shuffle(x.im)};
  }
}

template <class N>
__device__ __forceinline__ N from_lane(int lane, N x) {
  return shuffled(x, [lane](auto part) { return __shfl_sync(all_lanes, part, lane); });
}

// c − a b, in an order that fuses.
template <class R>
__device__ R minus_product(R c, R a, R b) {
  return c - a * b;
}
template <class R>
__device__ Complex<R> minus_product(Complex<R> c, Complex<R> a, Complex<R> b) {
  return {c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re};
}

}  // namespace tessera::detail::gpu
