// The sizes of a matrix's rows, as a column of tiles.
#pragma once

#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/shared_array.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

struct StartFromSizes {
  Entries<double> sizes;
  bool are_blank;
  ColumnSummary* summaries;
  TESSERA_KERNEL void operator()(Index i, Index /*j*/) const { summaries[i] = {are_blank ? 0 : sizes(i, 0)}; }
};

struct KeepLargest {
  const ColumnSummary* summaries;
  Entries<double> sizes;
  TESSERA_KERNEL void operator()(Index i, Index /*j*/) const { sizes.set(i, 0, summaries[i].largest); }
};

// A measure that counts.
struct AtLeast {
  Entries<const double> sizes;
  double least;
  TESSERA_KERNEL double operator()(Index i, Index j) const { return sizes(i, j) >= least ? 1 : 0; }
};

template <Scalar T>
struct WeighRows {
  Entries<const double> sizes;
  double unit;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    target.set(i, j, target(i, j) * from_real<T>(static_cast<Real<T>>(sizes(i, 0) / unit)));
  }
};

// Raises each size to the largest magnitude in that row of A, whose columns have these weights.
template <Scalar T>
void raise_row_sizes(const Tile<T>& a, const SharedArray<Weight>& weights, const Tile<double>& sizes);

// A = diag(sizes / unit) A
template <Scalar T>
void weigh_tile_rows(const Tile<double>& sizes, double unit, const Tile<T>& a);

}  // namespace tessera::detail
