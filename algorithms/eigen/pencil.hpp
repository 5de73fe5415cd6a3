// A x = λ B x. With a diagonal S that equilibrates B, and S B S = L Lᴴ, it has the values of
// C = L⁻¹ S A S L⁻ᴴ. Where B makes C's largest so large that its rounding would swamp the smallest, those are
// computed again from A.
#pragma once

#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <Scalar T>
struct PencilSpectrum {
  std::vector<Real<T>> values;  // ascending; one beyond the precision's range is infinite
  std::vector<double> scales;   // as for find_clusters
};

// These read the lower triangles, which are finite, and overwrite both matrices. They throw
// `not_positive_definite` also for a B that is singular to working precision.
template <Scalar T>
std::vector<Real<T>> pencil_values(const TileView<T>& a, const TileView<T>& b);

// V is a whole matrix with the tiles of A and B. Its columns have any phase.
template <Scalar T>
PencilSpectrum<T> pencil_vectors(const TileView<T>& a, const TileView<T>& b, const TileView<T>& v);

}  // namespace tessera::detail
