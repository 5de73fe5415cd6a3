// A x = λ B x. With a diagonal S that equilibrates B, and S B S = L Lᴴ, it has the values of
// C = L⁻¹ S A S L⁻ᴴ. Where B makes C's largest so large that its rounding would swamp the smallest, those are
// computed again from A.
#pragma once

#include <vector>

#include "algorithms/eigen/eigenpairs.hpp"
#include "algorithms/norms/scaling.hpp"

namespace tessera::detail {

// S and L. The whole matrix that holds L in its lower triangle is the pencil's to overwrite.
template <Scalar T>
struct Metric {
  Exponents scaling;
  TileView<T> l;
};

// In the place of B's lower triangle, which is finite. Throws `not_positive_definite`.
template <Scalar T>
Metric<T> factor_metric(const TileView<T>& b);

// From the factor of B under any scaling, which stays as it is.
template <Scalar T>
Metric<T> copy_metric(const TileView<T>& l, const Exponents& scaling, Index tile);

template <Scalar T>
struct PencilPairs {
  Eigenpairs<T> pairs;
  std::vector<double> scales;  // as for find_clusters
};

// These read A's lower triangle, which is finite and has the tiles of L, and overwrite all of it. They throw
// `not_positive_definite` for a B that is singular to working precision.
template <Scalar T>
std::vector<Real<T>> pencil_values(const TileView<T>& a, const Metric<T>& metric);

template <Scalar T>
PencilPairs<T> pencil_vectors(const TileView<T>& a, const Metric<T>& metric, const Choose<Real<T>>& choose);

}  // namespace tessera::detail
