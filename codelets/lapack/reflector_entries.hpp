// The operations on entries that Householder reflectors need.
#pragma once

#include "codelets/entrywise/entries.hpp"

namespace tessera::detail {

// target = diag(factors) · source, where the factors form a row.
template <Scalar T>
struct ScaleRows {
  Entries<const T> factors;
  Entries<const T> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, factors(0, i) * source(i, j)); }
};

template <class Worker, Scalar T>
void scale_rows(Worker& worker, Input<T> factors, Input<T> source, Block<T> target, Band band) {
  for_each_entry(worker, target, band, ScaleRows<T>{factors, source, target});
}

// Splits an entry exactly into a multiple of the offset's last digit, and the rest.
template <Scalar T>
struct SplitDigits {
  Real<T> offset;
  Entries<T> high;
  Entries<T> whole_then_low;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Number<T> whole = whole_then_low(i, j);
    const Number<T> rounded = round(whole);
    high.set(i, j, rounded);
    whole_then_low.set(i, j, whole - rounded);
  }
  [[nodiscard]] TESSERA_KERNEL Real<T> round(Real<T> x) const { return (x + offset) - offset; }
  [[nodiscard]] TESSERA_KERNEL Complex<Real<T>> round(Complex<Real<T>> x) const {
    return {round(x.re), round(x.im)};
  }
};

template <Scalar T>
struct SquaredDistanceFromIdentity {
  Entries<const T> a;
  Number<T> one = number(T{1});
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const double distance = magnitude(i == j ? a(i, j) - one : a(i, j));
    return distance * distance;
  }
};

}  // namespace tessera::detail
