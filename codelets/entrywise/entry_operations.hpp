// The operations for for_each_entry, and the measures for summarize_columns.
#pragma once

#include <cstdint>
#include <limits>

#include "codelets/entrywise/entries.hpp"

namespace tessera::detail {

template <Scalar T>
struct Copy {
  Entries<const T> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, source(i, j)); }
};

template <Scalar T>
struct Assign {
  Number<T> value;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, value); }
};

template <Scalar T>
struct AddScaled {
  Number<T> alpha;
  Entries<const T> source;
  Number<T> beta;
  Entries<T> target;
  bool reads_target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Number<T> term = alpha * source(i, j);
    target.set(i, j, reads_target ? term + beta * target(i, j) : term);
  }
};

template <Scalar T>
struct KeepRealPart {
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    if constexpr (is_complex<T>) target.set(i, j, {target(i, j).re, 0});
  }
};

// Null stands for exponents of 0.
TESSERA_KERNEL inline int exponent_at(const int* exponents, Index i) {
  return exponents == nullptr ? 0 : exponents[i];
}

template <Scalar T>
struct ScaleByPowersOfTwo {
  const int* row_exponents;
  const int* col_exponents;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    target.set(i, j, scaled(target(i, j), exponent_at(row_exponents, i) + exponent_at(col_exponents, j)));
  }
};

// Whether a product takes the entries of its operands as they are, or their magnitudes.
enum class Form : std::uint8_t { values, magnitudes };

template <Scalar T>
TESSERA_KERNEL Number<T> in_form(Form form, Number<T> value) {
  if (form == Form::values) return value;
  return from_real<T>(static_cast<Real<T>>(magnitude(value)));
}

// Zeros stand outside the band.
template <Scalar T>
struct ScaledEntries {
  Entries<const T> source;
  Form form;
  Band band = Band::all();
  const int* row_exponents = nullptr;
  const int* col_exponents = nullptr;
  TESSERA_KERNEL Number<T> operator()(Index i, Index j) const { return of(source(i, j), i, j); }

  // For an entry that has been loaded.
  [[nodiscard]] TESSERA_KERNEL Number<T> of(Number<T> value, Index i, Index j) const {
    if (j - i < band.first || j - i > band.last) return {};
    if (row_exponents != nullptr || col_exponents != nullptr)
      value = scaled(value, exponent_at(row_exponents, i) + exponent_at(col_exponents, j));
    return in_form<T>(form, value);
  }
};

template <Scalar T>
struct CopyScaled {
  ScaledEntries<T> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, source(i, j)); }
};

template <Scalar T>
struct PickColumns {
  const Index* columns;
  Entries<const T> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, source(i, columns[j])); }
};

// A row of one of several blocks.
struct RowAddress {
  int block;
  int row;
};

template <Scalar T>
struct GatherRows {
  const RowAddress* rows;
  const Entries<const T>* sources;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    target.set(i, j, sources[rows[i].block](rows[i].row, j));
  }
};

template <Scalar T>
struct ScatterRows {
  const RowAddress* rows;
  Entries<const T> source;
  const Entries<T>* targets;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    targets[rows[i].block].set(rows[i].row, j, source(i, j));
  }
};

template <Scalar T>
struct Magnitude {
  Entries<const T> a;
  TESSERA_KERNEL double operator()(Index i, Index j) const { return magnitude(a(i, j)); }
};

// fraction · 2^exponent, which may lie far outside the range of a double.
struct Weight {
  double fraction;
  int exponent;
};

// Null stands for weights of 1.
template <Scalar T>
struct WeightedMagnitude {
  Entries<const T> a;
  const Weight* rows;
  const Weight* cols;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const Weight row = rows == nullptr ? Weight{1, 0} : rows[i];
    const Weight col = cols == nullptr ? Weight{1, 0} : cols[j];
    return scaled(magnitude(a(i, j)), row.exponent + col.exponent) * row.fraction * col.fraction;
  }
};

// |a| / (|a| + |b|), or nearly 0 where both are so small that they may have underflowed.
template <Scalar T>
struct RelativeMagnitude {
  Entries<const T> a;
  Entries<const T> b;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    using Limits = std::numeric_limits<Real<T>>;
    const double size = magnitude(a(i, j));
    return size / (size + magnitude(b(i, j)) + double{Limits::min() / Limits::epsilon()});
  }
};

// Over the unit, or if there are any, over its column's.
template <Scalar T>
struct SquaredRatio {
  Entries<const T> a;
  double unit;
  const double* column_units = nullptr;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const double ratio = magnitude(a(i, j)) / (column_units == nullptr ? unit : column_units[j]);
    return ratio * ratio;
  }
};

// Re(phase · a b), in double precision. It has a sign, so only its sums mean anything.
template <Scalar T>
struct PartOfProduct {
  Entries<const T> a;
  Entries<const T> b;
  Complex<double> phase;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const Number<T> x = a(i, j);
    const Number<T> y = b(i, j);
    if constexpr (is_complex<T>) {
      return (phase * Complex<double>{x.re, x.im} * Complex<double>{y.re, y.im}).re;
    } else {
      return phase.re * x * y;
    }
  }
};

// Lifts every binary exponent above 0, which then stands for a zero entry.
inline constexpr int exponent_bias = 1 << 14;

// The exponent that an entry would have in a scaled row, even if that were out of range.
template <Scalar T>
struct BiasedExponent {
  Entries<const T> a;
  const int* row_exponents;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const double size = largest_part(a(i, j));
    return size == 0 ? 0 : std::logb(size) + exponent_at(row_exponents, i) + exponent_bias;
  }
};

}  // namespace tessera::detail
