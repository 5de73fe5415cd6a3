// The generalized Schur algorithm: T = L D U without pivoting, on the generators alone.
#pragma once

#include <vector>

#include "algorithms/structured/displacement.hpp"
#include "codelets/structured/schur_steps.hpp"
#include "tessera/method.hpp"

namespace tessera::detail {

// With records it is the method `schur`, and with polynomials the method `fft`. These throw `zero_pivot`, and
// wait.
template <Scalar T>
Elimination<T> eliminate_by_steps(const Displacement<T>& t, StepForm form, Wanted wanted);

// On every rank.
template <Scalar T>
std::vector<T> pivots_of_steps(const Displacement<T>& t);

inline StepForm form_of(Method method) {
  return method == Method::fft ? StepForm::polynomials : StepForm::records;
}

// For a Toeplitz T = L Lᴴ, replaces the vector by L or L⁻¹ times it. Waits.
template <Scalar T>
void apply_lower_by_steps(const Displacement<T>& t, StepForm form, LowerOp op, std::span<T> vector);

}  // namespace tessera::detail
