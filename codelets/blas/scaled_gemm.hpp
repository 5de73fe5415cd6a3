// A product with a tile that is scaled on the way, so that no scaled copy of its matrix has to be kept.
#pragma once

#include "codelets/blas/gemm.hpp"
#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/shared_array.hpp"

namespace tessera::detail {

// Stands for 2^rows · A · 2^cols in the band, and for zeros outside it.
template <Scalar T>
struct ScaledTile {
  Tile<T> a;
  SharedArray<int> rows;
  SharedArray<int> cols;
  Band band;
};

// C = alpha S B + C, or alpha |S| |B| + C.
template <Scalar T>
void scaled_gemm(Priority priority, Form form, Factor<T> alpha, const ScaledTile<T>& s, const Tile<T>& b,
                 const Tile<T>& c);

namespace gpu {
// C = alpha A B + C in one kernel, for at most `thin_columns` columns. B takes A's form.
template <Scalar T>
void add_thin_product(Worker& worker, Factor<T> alpha, const ScaledEntries<T>& a, const Region& shape_of_a,
                      Input<T> b, Block<T> c);
}  // namespace gpu

}  // namespace tessera::detail
