// The entry-by-entry work between Fourier transforms.
#pragma once

#include <cmath>
#include <complex>
#include <numbers>

#include "codelets/entrywise/entries.hpp"

namespace tessera::detail {

template <Scalar T>
using Spectral = std::complex<Real<T>>;

// How a vector of n entries enters the array that is transformed, or leaves it.
struct FftMapping {
  Index n = 0;
  Index cut = 0;     // if not 0, the entries from here on have an array of their own, in the same places
  Index stride = 1;  // only its multiples pass
  Index twist = 0;   // entry i is multiplied by scale · exp(−iπ (twist · i + chirp · i²) / n)
  Index chirp = 0;
  Complex<double> scale{1, 0};
  Index interleaved = 1;  // the vector is this many interleaved ones, which the array has end to end
  Index first = 0;        // the number of the entry at place 0, in a piece of both

  [[nodiscard]] constexpr Index arrays() const { return cut > 0 ? 2 : 1; }
  [[nodiscard]] constexpr Index array_of(Index i) const { return cut > 0 && first + i >= cut ? 1 : 0; }
  [[nodiscard]] constexpr bool passes(Index i) const {
    return first + i < n && (stride == 1 || (first + i) % stride == 0);
  }

  // The vector's entry that belongs at place i of the array.
  [[nodiscard]] constexpr Index entry_at(Index i) const {
    if (interleaved == 1) return i;
    const Index length = n / interleaved;
    return i % length * interleaved + i / length;
  }

  template <class R>
  [[nodiscard]] TESSERA_KERNEL Complex<R> weight(Index i) const {
    Complex<double> value = scale;
    if (twist != 0 || chirp != 0) {
      const Index power = (twist + chirp * (first + i)) * (first + i) % (2 * n);
      const double angle = -std::numbers::pi * static_cast<double>(power) / static_cast<double>(n);
      value = value * Complex<double>{std::cos(angle), std::sin(angle)};
    }
    return {static_cast<R>(value.re), static_cast<R>(value.im)};
  }
};

// Sets every entry of the arrays: those of each vector in turn.
template <Scalar T>
struct Spread {
  FftMapping mapping;
  Entries<const T> vectors;
  Entries<Spectral<T>> arrays;

  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Index split = mapping.arrays() - 1;
    Complex<Real<T>> value{};
    if (mapping.passes(i) && mapping.array_of(i) == (j & split)) {
      const Number<T> entry = vectors(mapping.entry_at(i), j >> split);
      if constexpr (is_complex<T>) {
        value = entry;
      } else {
        value.re = entry;
      }
      value = value * mapping.weight<Real<T>>(i);
    }
    arrays.set(i, j, value);
  }
};

// The reverse. Real vectors take the real parts.
template <Scalar T>
struct Collect {
  FftMapping mapping;
  Entries<const Spectral<T>> arrays;
  Entries<T> vectors;

  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Complex<Real<T>> value =
        arrays(i, j * mapping.arrays() + mapping.array_of(i)) * mapping.weight<Real<T>>(i);
    if constexpr (is_complex<T>) {
      vectors.set(mapping.entry_at(i), j, value);
    } else {
      vectors.set(mapping.entry_at(i), j, value.re);
    }
  }
};

// At each frequency, multiplies every vector's `inputs` values by a small matrix, to get its `outputs`.
template <class R>
struct Mix {
  int inputs;
  int outputs;
  bool by_rows;  // how the matrix lies along a row of `spectra`
  Entries<const std::complex<R>> spectra;
  Entries<const std::complex<R>> source;
  Entries<std::complex<R>> target;

  TESSERA_KERNEL void operator()(Index frequency, Index vector) const {
    for (int out = 0; out < outputs; ++out) {
      Complex<R> sum{};
      for (int in = 0; in < inputs; ++in) {
        sum = sum + spectra(frequency, by_rows ? out * inputs + in : in * outputs + out) *
                        source(frequency, vector * inputs + in);
      }
      target.set(frequency, vector * outputs + out, sum);
    }
  }
};

}  // namespace tessera::detail
