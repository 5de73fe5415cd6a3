// G Bᵀ fixes the matrix, but not G and B. Where G's columns are nearly parallel, each entry is a small
// difference of large terms, so the elimination keeps them apart.
#pragma once

#include <complex>
#include <vector>

#include "algorithms/structured/cauchy_matrix.hpp"

namespace tessera::detail::cauchy {

// Gᴴ G, over some of G's rows.
struct Gram {
  explicit Gram(Index columns) : rank(static_cast<std::size_t>(columns)), entries(rank * rank) {}

  std::complex<double>& operator()(std::size_t i, std::size_t j) { return entries[i + j * rank]; }
  std::complex<double> operator()(std::size_t i, std::size_t j) const { return entries[i + j * rank]; }

  std::size_t rank;
  std::vector<std::complex<double>> entries;
};

// About half of G's condition number once its columns have one length; at least 1.
double basis_condition_of(const Gram& gram, double epsilon);

// G = G U⁻¹ and B = B Uᵀ, in the segments from this place on, so that the live rows get orthonormal columns.
template <class R>
void orthogonalize(const Generators<R>& c, const Gram& live, const Gram& retired, Index first);

}  // namespace tessera::detail::cauchy
