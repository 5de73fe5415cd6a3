// Gaussian elimination with row pivoting in O(r n²), for any structured matrix.
#pragma once

#include "algorithms/structured/displacement.hpp"

namespace tessera::detail {

// Without a pivot in some column, the determinant is 0. Otherwise the appended columns, a few right-hand
// sides, are overwritten with their solutions. Those lose the condition number once, where `inverse` may lose
// its square.
template <Scalar T>
Elimination<T> eliminate_pivoted(const Displacement<T>& a, Wanted wanted, const RowTiles<T>& appended);

}  // namespace tessera::detail
