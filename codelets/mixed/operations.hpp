// The operations for for_each_entry, and the measures for summarize_columns, that refinement needs.
#pragma once

#include "codelets/entrywise/entries.hpp"
#include "codelets/mixed/precisions.hpp"

namespace tessera::detail {

// Scales by powers of two, and then changes the precision. Null stands for exponents of 0.
template <Scalar From, Scalar To>
struct ConvertScaled {
  const int* row_exponents;
  const int* col_exponents;
  Entries<const From> source;
  Entries<To> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const int row = row_exponents == nullptr ? 0 : row_exponents[i];
    const int col = col_exponents == nullptr ? 0 : col_exponents[j];
    target.set(i, j, converted<To>(scaled(source(i, j), row + col)));
  }
};

template <Scalar T>
struct Widen {
  Entries<const Single<T>> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, converted<T>(source(i, j))); }
};

template <Scalar T>
struct AddColumnMultiples {
  const Number<T>* factors;
  Entries<const T> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    target.set(i, j, target(i, j) + factors[j] * source(i, j));
  }
};

template <Scalar T>
struct ScaledSquare {
  Entries<const T> a;
  const int* row_exponents;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const double size = magnitude(scaled(a(i, j), row_exponents[i]));
    return size * size;
  }
};

// One part of a term of xᴴ y. It may be negative, so only the sum of its summary means anything.
template <Scalar T>
struct DotTerm {
  Entries<const T> x;
  Entries<const T> y;
  bool imaginary;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const Number<T> term = conj(x(i, j)) * y(i, j);
    if constexpr (is_complex<T>) {
      return imaginary ? term.im : term.re;
    } else {
      return term;
    }
  }
};

}  // namespace tessera::detail
