#pragma once

#include <vector>

#include "tessera/bidiagonal.hpp"

namespace tessera::io {

/// The square B of A = Q B Pᴴ, written out so that the programs can check their results.
template <Scalar T>
Matrix<T> bidiagonal_matrix(const Context& context, const Bidiagonal<T>& factors) {
  const bool upper = factors.triangle() == Triangle::upper;
  std::vector<Entry<T>> entries;
  Index n = 0;
  for (const Real<T> value : factors.diagonal()) {
    entries.push_back({n, n, value});
    ++n;
  }
  Index k = 0;
  for (const Real<T> value : factors.off_diagonal()) {
    entries.push_back({upper ? k : k + 1, upper ? k + 1 : k, value});
    ++k;
  }
  Matrix<T> b(context, n, n);
  b.add(entries);
  return b;
}

}  // namespace tessera::io
