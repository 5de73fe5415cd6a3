// What is done to finished vectors, a tile at a time.
#pragma once

#include "codelets/entrywise/entries.hpp"
#include "codelets/shared_array.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

template <Scalar T>
struct FindLeading {
  const double* thresholds;
  Entries<const T> a;
  Index rows;
  Entries<T> found;
  TESSERA_KERNEL void operator()(Index column, Index /*unused*/) const {
    if (magnitude(found(column, 0)) > 0) return;
    for (Index i = 0; i < rows; ++i) {
      if (magnitude(a(i, column)) >= thresholds[column]) return found.set(column, 0, a(i, column));
    }
  }
};

// A factor, and one product that is known exactly: rounding must leave no imaginary part in a leading entry.
template <Scalar T>
struct ColumnScale {
  Number<T> factor;
  Number<T> special{};
  Number<T> its_product{};
};

template <Scalar T>
struct ScaleColumns {
  const ColumnScale<T>* scales;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Number<T> entry = target(i, j);
    const bool is_special = largest_part(entry - scales[j].special) == 0;
    target.set(i, j, is_special ? scales[j].its_product : entry * scales[j].factor);
  }
};

template <Scalar T>
struct CopyReal {
  Entries<const Real<T>> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const { target.set(i, j, from_real<T>(source(i, j))); }
};

// Where found(j, 0) is still 0, it gets the first entry of column j that reaches the column's threshold.
template <Scalar T>
void find_leading(const SharedArray<double>& thresholds, const Tile<T>& a, const Tile<T>& found);

template <Scalar T>
void scale_tile_columns(const SharedArray<ColumnScale<T>>& scales, const Tile<T>& a);

template <Scalar T>
void copy_real(const Tile<Real<T>>& source, const Tile<T>& target);

}  // namespace tessera::detail
