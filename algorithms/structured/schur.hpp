// The generalized Schur algorithm: T = L D U without pivoting, on the generators alone.
#pragma once

#include <optional>
#include <vector>

#include "algorithms/structured/displacement.hpp"
#include "codelets/structured/schur_steps.hpp"
#include "tessera/method.hpp"

namespace tessera::detail {

template <Scalar T>
struct SchurResult {
  std::vector<SchurPivot<T>> pivots;
  std::optional<Displacement<T>> inverse;
};

// With records it is the method `schur`, and with polynomials the method `fft`. Throws `zero_pivot`. Waits.
template <Scalar T>
SchurResult<T> factor_schur(Graph& graph, const Displacement<T>& t, StepForm form, Wanted wanted);

inline StepForm form_of(Method method) {
  return method == Method::fft ? StepForm::polynomials : StepForm::records;
}

// For a Toeplitz T = L Lᴴ, replaces the vector by L or L⁻¹ times it. Waits.
template <Scalar T>
void apply_lower_by_steps(Graph& graph, const Displacement<T>& t, StepForm form, LowerOp op,
                          std::span<T> vector);

}  // namespace tessera::detail
