// Arithmetic that hand-written kernels share between the CPU and the GPU.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "tessera/types.hpp"

#ifdef __CUDACC__
#define TESSERA_KERNEL __host__ __device__
#else
#define TESSERA_KERNEL
#endif

namespace tessera::detail {

// Laid out like std::complex, which GPUs cannot run and whose products CPUs do not vectorize.
template <class R>
struct Complex {
  R re;
  R im;

  friend bool operator==(const Complex&, const Complex&) = default;
  friend TESSERA_KERNEL Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend TESSERA_KERNEL Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  friend TESSERA_KERNEL Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
};

// What a kernel computes with, for entries of type T.
template <Scalar T>
using Number = std::conditional_t<is_complex<T>, Complex<Real<T>>, T>;

template <Scalar T>
Number<T> number(T x) {
  if constexpr (is_complex<T>) {
    return {x.real(), x.imag()};
  } else {
    return x;
  }
}

template <Scalar T>
TESSERA_KERNEL Number<T> from_real(Real<T> x) {
  if constexpr (is_complex<T>) {
    return {x, 0};
  } else {
    return x;
  }
}

template <std::floating_point R>
TESSERA_KERNEL R conj(R x) {
  return x;
}
template <class R>
TESSERA_KERNEL Complex<R> conj(Complex<R> x) {
  return {x.re, -x.im};
}

template <std::floating_point R>
TESSERA_KERNEL R real_part(R x) {
  return x;
}
template <class R>
TESSERA_KERNEL R real_part(Complex<R> x) {
  return x.re;
}

// NaN or infinite if a part is.
template <std::floating_point R>
TESSERA_KERNEL double magnitude(R x) {
  return std::fabs(static_cast<double>(x));
}
template <class R>
TESSERA_KERNEL double magnitude(Complex<R> x) {
  const double re = x.re;
  const double im = x.im;
  const double square = re * re + im * im;
  return square > 1e-290 && square < 1e290 ? std::sqrt(square) : std::hypot(re, im);
}

// The larger of the parts' magnitudes, which cannot overflow.
template <std::floating_point R>
TESSERA_KERNEL R largest_part(R x) {
  return std::fabs(x);
}
template <class R>
TESSERA_KERNEL R largest_part(Complex<R> x) {
  return std::fmax(std::fabs(x.re), std::fabs(x.im));
}

template <std::floating_point R>
TESSERA_KERNEL R reciprocal(R x) {
  return 1 / x;
}
template <class R>
TESSERA_KERNEL Complex<R> reciprocal(Complex<R> x) {
  const R size = largest_part(x);
  const R re = x.re / size;
  const R im = x.im / size;
  const R factor = 1 / (re * re + im * im) / size;
  return {re * factor, -im * factor};
}

// x · 2ⁿ
template <std::floating_point R>
TESSERA_KERNEL R scaled(R x, int exponent) {
  // A product rounds as ldexp does, and is quicker.
  if (exponent >= -1022 && exponent <= 1022)
    return static_cast<R>(x * std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52));
  return std::ldexp(x, exponent);
}
template <class R>
TESSERA_KERNEL Complex<R> scaled(Complex<R> x, int exponent) {
  return {scaled(x.re, exponent), scaled(x.im, exponent)};
}

}  // namespace tessera::detail
