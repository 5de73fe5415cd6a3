// A = V diag(w) Vᴴ. These read the lower triangle of a whole matrix, whose entries are finite and of any
// scale, and overwrite all of it.
#pragma once

#include <vector>

#include "algorithms/eigen/eigenpairs.hpp"

namespace tessera::detail {

// As `Eigenpairs` has them.
template <Scalar T>
std::vector<Real<T>> hermitian_values(const TileView<T>& a);

// The vectors have the tiles of A.
template <Scalar T>
Eigenpairs<T> hermitian_vectors(const TileView<T>& a, const Choose<Real<T>>& choose = choose_all);

}  // namespace tessera::detail
