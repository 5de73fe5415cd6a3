// The generalized Schur algorithm: T = L D U without pivoting, on the generators alone.
#pragma once

#include <optional>
#include <vector>

#include "algorithms/structured/displacement.hpp"
#include "codelets/structured/schur_steps.hpp"

namespace tessera::detail {

template <Scalar T>
struct SchurResult {
  std::vector<SchurPivot<T>> pivots;
  std::optional<Displacement<T>> inverse;
};

// With records it is the method `schur`, and with polynomials the method `fft`. Throws `zero_pivot`. Waits.
template <Scalar T>
SchurResult<T> factor_schur(Graph& graph, const Displacement<T>& t, StepForm form, Wanted wanted);

}  // namespace tessera::detail
