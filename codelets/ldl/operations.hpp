// The other operations that L D Lᴴ passes to for_each_entry.
#pragma once

#include "codelets/entrywise/entries.hpp"
#include "codelets/ldl/pivot.hpp"

namespace tessera::detail {

// Row rows[i] of the target becomes row i of the source, or zero where the source has ended.
template <Scalar T>
struct PlaceRows {
  const Index* rows;
  Index source_rows;
  Entries<const T> source;
  Entries<T> target;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    target.set(rows[i], j, i < source_rows ? source(i, j) : Number<T>{});
  }
};

// Moves L D from `l` to `w`, and leaves L. D is the diagonal of `factors`.
template <Scalar T>
struct SeparateMultipliers {
  Entries<const T> factors;
  Entries<T> l;
  Entries<T> w;
  TESSERA_KERNEL void operator()(Index i, Index j) const {
    const Number<T> product = l(i, j);
    w.set(i, j, product);
    l.set(i, j, ratio(product, factors(j, j)));
  }
};

}  // namespace tessera::detail
