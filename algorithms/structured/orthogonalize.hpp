// G Bᵀ fixes the matrix, but not G and B. Where G's columns are nearly parallel, each entry is a small
// difference of large terms, so the elimination keeps them apart.
#pragma once

#include <complex>
#include <vector>

#include "algorithms/structured/cauchy_matrix.hpp"

namespace tessera::detail::cauchy {

// The U for which G U⁻¹ has orthonormal columns, from Gᴴ G.
struct Basis {
  Basis(std::vector<std::complex<double>> gram, Index rank, double epsilon);

  std::vector<std::complex<double>> upper;
  double skew = 1;  // about half of G's condition number once its columns have one length; at least 1
};

// G = G U⁻¹ and B = B Uᵀ, in the slabs from this place on.
template <class R>
void orthogonalize(const Generators<R>& c, const Basis& basis, Index first);

}  // namespace tessera::detail::cauchy
