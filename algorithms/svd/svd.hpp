// Singular values, descending, of a normalized matrix that is not wider than tall. The matrix is destroyed.
#pragma once

#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
std::vector<Real<T>> singular_values_alone(const TileView<T>& a);

// Returns all values, and the vectors of the largest, as many as V has columns. U and V are blank matrices
// with A's tile size. U has no columns, as many as V, or if that has all, m.
template <Scalar T>
std::vector<Real<T>> singular_triplets(const TileView<T>& a, const TileView<T>& u, const TileView<T>& v);

// Applies the convention of phases.hpp to V, and keeps the product. U may have no columns.
template <Scalar T>
void normalize_singular_phases(const TileView<T>& u, const std::vector<Real<T>>& values,
                               const TileView<T>& v);

}  // namespace tessera::detail
