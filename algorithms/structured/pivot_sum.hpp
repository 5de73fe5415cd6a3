// The determinant from the steps of the Schur algorithm.
#pragma once

#include <span>

#include "algorithms/structured/displacement.hpp"
#include "codelets/structured/schur_steps.hpp"

namespace tessera::detail {

// While a column stays the pivot column, each pivot is the one a stride before it over 1 − reflection. Where
// the reflections are near ε, the pivots all round the same way, and the sum of their logarithms drifts as n²
// ε. So this sums log1p of the ratios.
template <Scalar T>
Elimination<T> sum_pivots(std::span<const SchurPivot<T>> pivots, Index stride);

}  // namespace tessera::detail
