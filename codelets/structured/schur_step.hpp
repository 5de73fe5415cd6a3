// One step of the generalized Schur algorithm, as every kernel takes it. Two shears of the generators'
// columns leave one entry in each top row, in the pivot column p; that column then shifts down.
//
// Every sum is an explicit fma, in a fixed order, so a row's bits do not depend on the kernel that updates
// it.
#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "codelets/number.hpp"

namespace tessera::detail::schur {

// a b + c
template <std::floating_point R>
TESSERA_KERNEL R fused(R a, R b, R c) {
  return std::fma(a, b, c);
}
template <class R>
TESSERA_KERNEL Complex<R> fused(Complex<R> a, Complex<R> b, Complex<R> c) {
  return {fused(-a.im, b.im, fused(a.re, b.re, c.re)), fused(a.im, b.re, fused(a.re, b.im, c.im))};
}

template <std::floating_point R>
TESSERA_KERNEL R times(R a, R b) {
  return a * b;
}
template <class R>
TESSERA_KERNEL Complex<R> times(Complex<R> a, Complex<R> b) {
  return fused(a, b, Complex<R>{});
}

#ifdef __CUDA_ARCH__
// Good to 20 bits.
__device__ inline float rough_reciprocal(float b) {
  float r = 0;
  asm("rcp.approx.f32 %0, %1;" : "=f"(r) : "f"(b));
  return r;
}
__device__ inline double rough_reciprocal(double b) {
  double r = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(b));
  return r;
}
#endif

// A GPU's own division is twice as long a chain, and branches at the edges of the range. This one has 80 bits
// before its last rounding, wherever 1 / b and the remainder are normal numbers.
template <std::floating_point R>
TESSERA_KERNEL R over(R a, R b) {
#ifdef __CUDA_ARCH__
  const R r = rough_reciprocal(b);
  const R error = fused(-b, r, R{1});
  const R quotient = fused(a * r, error, a * r);
  return fused(fused(-b, quotient, a), fused(r, error, r), quotient);
#else
  return a / b;
#endif
}
// Smith's formula, which squares nothing.
template <class R>
TESSERA_KERNEL Complex<R> over(Complex<R> a, Complex<R> b) {
  const bool turns = std::fabs(b.re) < std::fabs(b.im);
  a = {turns ? a.im : a.re, turns ? -a.re : a.im};
  b = {turns ? b.im : b.re, turns ? -b.re : b.im};
  const R slope = over(b.im, b.re);
  const R length = fused(b.im, slope, b.re);
  return {over(fused(a.im, slope, a.re), length), over(fused(-a.re, slope, a.im), length)};
}

template <std::floating_point R>
TESSERA_KERNEL R minus(R a) {
  return -a;
}
template <class R>
TESSERA_KERNEL Complex<R> minus(Complex<R> a) {
  return {-a.re, -a.im};
}

template <class N>
struct Pivot {
  N value;
  int column;
};

// The record of a step is 2r numbers: the pivot, its column, and r − 1 multipliers for each shear.
inline constexpr int first_multiplier = 2;

// The column is held as an integer's bits, since a conversion would delay every step.
template <class N>
using ColumnBits = std::array<int, sizeof(N) / sizeof(int)>;

template <class N>
TESSERA_KERNEL int pivot_column(const N* record) {
  return std::bit_cast<ColumnBits<N>>(record[1])[0];
}

template <class N>
TESSERA_KERNEL void record_pivot(Pivot<N> pivot, N* record) {
  record[0] = pivot.value;
  record[1] = std::bit_cast<N>(ColumnBits<N>{pivot.column});
}

// `top(j)` is entry j of the top row [g h] of [G B]. The pivot is g · h. Taking the column of its largest
// term does not depend on how the columns are scaled, and is far more accurate than taking the largest g.
template <class Top>
TESSERA_KERNEL auto choose_pivot(int rank, const Top& top) {
  Pivot<decltype(top(0))> pivot{times(top(0), top(rank)), 0};
  auto largest = largest_part(pivot.value);
  for (int j = 1; j < rank; ++j) {
    pivot.value = fused(top(j), top(rank + j), pivot.value);
    if (const auto term = largest_part(times(top(j), top(rank + j))); term > largest) {
      largest = term;
      pivot.column = j;
    }
  }
  return pivot;
}

// Multiplier k of 2 (r − 1): first αⱼ = gⱼ / gₚ, then βⱼ = hⱼ gₚ / pivot, for each j ≠ p.
template <class Top, class N>
TESSERA_KERNEL N multiplier(int rank, const Top& top, Pivot<N> pivot, int k) {
  const bool is_alpha = k < rank - 1;
  const int other = is_alpha ? k : k - (rank - 1);
  // Choices between values, not between computations, keep a GPU's lanes together.
  const N left_of_pivot = top(is_alpha ? other : rank + other);
  const N right_of_pivot = top(is_alpha ? other + 1 : rank + other + 1);
  const N entry = other < pivot.column ? left_of_pivot : right_of_pivot;
  const N g_p = top(pivot.column);
  const N product = times(entry, g_p);
  return over(is_alpha ? entry : product, is_alpha ? g_p : pivot.value);
}

// Shears G on the left, or B on the right, which leaves G Bᵀ as it is. `add(to, factor, from)` adds a
// multiple of one column to another.
template <class N, class Add>
TESSERA_KERNEL void shear(Side side, int rank, int p, const N* multipliers, const Add& add) {
  const N* alpha = multipliers;
  const N* beta = multipliers + rank - 1;
  const auto other = [p](int k) { return k < p ? k : k + 1; };
  if (side == Side::left) {
    for (int k = 0; k < rank - 1; ++k) add(other(k), minus(alpha[k]), p);
    for (int k = 0; k < rank - 1; ++k) add(p, beta[k], other(k));
  } else {
    for (int k = 0; k < rank - 1; ++k) add(p, alpha[k], other(k));
    for (int k = 0; k < rank - 1; ++k) add(other(k), minus(beta[k]), p);
  }
}

}  // namespace tessera::detail::schur
