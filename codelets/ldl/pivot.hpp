// The block diagonal D of L D Lᴴ. Throughout, ᴴ is the mirror image: ᵀ for a complex symmetric matrix.
#pragma once

#include <bit>

#include "codelets/entrywise/entries.hpp"

namespace tessera::detail {

// For regions and their triangles.
template <class X>
X mirror_of(Symmetry symmetry, const X& x) {
  return with_op(symmetry == Symmetry::hermitian ? Op::adjoint : Op::transpose, x);
}

template <class Value>
TESSERA_KERNEL Value mirrored_entry(Symmetry symmetry, Value x) {
  return symmetry == Symmetry::hermitian ? conj(x) : x;
}

// Without the imaginary part that rounding leaves on a Hermitian diagonal.
template <class Value>
TESSERA_KERNEL Value diagonal_entry([[maybe_unused]] Symmetry symmetry, Value x) {
  if constexpr (!std::floating_point<Value>) {
    if (symmetry == Symmetry::hermitian) x.im = 0;
  }
  return x;
}

// Pivots may be too small to have a reciprocal, or too large to have a square.
template <std::floating_point R>
TESSERA_KERNEL R ratio(R x, R y) {
  return x / y;
}
template <class R>
TESSERA_KERNEL Complex<R> ratio(Complex<R> x, Complex<R> y) {
  const R size = std::fabs(y.re) > std::fabs(y.im) ? y.re : y.im;
  const Complex<R> unit{y.re / size, y.im / size};
  const R weight = 1 / (unit.re * unit.re + unit.im * unit.im);
  return Complex<R>{x.re / size, x.im / size} * Complex<R>{unit.re * weight, -unit.im * weight};
}

// The inverse of `number`.
template <Scalar T>
T scalar_of(Number<T> x) {
  return std::bit_cast<T>(x);
}

// A column of D. Lists of them never start or end inside a 2 × 2 pivot.
template <Scalar T>
struct PivotColumn {
  Number<T> diagonal{};
  Number<T> below{};

  [[nodiscard]] TESSERA_KERNEL bool starts_pair() const { return !(below == Number<T>{}); }
};

// A 2 × 2 pivot whose columns are divided by their off-diagonal entries, which are the largest: [a 1; 1 d].
template <Scalar T>
struct ScaledPair {
  TESSERA_KERNEL ScaledPair(Symmetry symmetry, const PivotColumn<T>* pair)
      : below(pair[0].below),
        above(mirrored_entry(symmetry, below)),
        a(ratio(pair[0].diagonal, below)),
        d(ratio(pair[1].diagonal, above)) {}

  [[nodiscard]] TESSERA_KERNEL Number<T> determinant() const {
    if constexpr (is_complex<T>) {
      return a * d - Number<T>{1, 0};
    } else {
      return a * d - 1;
    }
  }

  Number<T> below;
  Number<T> above;
  Number<T> a;
  Number<T> d;
};

// X = X D⁻¹, where 0 / 0 is 0. The first column of a pair does the work of both.
template <Scalar T>
struct DivideByPivots {
  Symmetry symmetry;
  const PivotColumn<T>* pivots;
  Entries<T> x;

  TESSERA_KERNEL void operator()(Index i, Index j) const {
    if (j > 0 && pivots[j - 1].starts_pair()) return;
    if (!pivots[j].starts_pair()) {
      if (!(x(i, j) == Number<T>{})) x.set(i, j, ratio(x(i, j), pivots[j].diagonal));
      return;
    }
    const ScaledPair<T> pair(symmetry, pivots + j);
    const Number<T> first = ratio(x(i, j), pair.below);
    const Number<T> second = ratio(x(i, j + 1), pair.above);
    x.set(i, j, ratio(pair.d * first - second, pair.determinant()));
    x.set(i, j + 1, ratio(pair.a * second - first, pair.determinant()));
  }
};

// W = L D
template <Scalar T>
struct MultiplyByPivots {
  Symmetry symmetry;
  const PivotColumn<T>* pivots;
  Entries<const T> l;
  Entries<T> w;

  TESSERA_KERNEL void operator()(Index i, Index j) const {
    Number<T> sum = l(i, j) * pivots[j].diagonal;
    if (pivots[j].starts_pair()) sum = sum + l(i, j + 1) * pivots[j].below;
    if (j > 0 && pivots[j - 1].starts_pair())
      sum = sum + l(i, j - 1) * mirrored_entry(symmetry, pivots[j - 1].below);
    w.set(i, j, sum);
  }
};

}  // namespace tessera::detail
