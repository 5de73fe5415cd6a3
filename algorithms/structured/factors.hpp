// An elimination that is kept, for many solves and for what else the inverse's generators tell.
#pragma once

#include <optional>
#include <vector>

#include "algorithms/structured/determinant.hpp"
#include "algorithms/structured/refinement.hpp"
#include "algorithms/structured/solution.hpp"
#include "codelets/structured/schur_steps.hpp"

namespace tessera::detail {

template <Scalar T>
struct KeptElimination {
  FoundDeterminant<T> determinant;
  std::optional<StructuredSolver<T>> solver;  // unless the method left no digit
  InverseGenerators<T> inverse_generators;    // unless it pivoted
};

// Waits, as do the others.
template <Scalar T>
KeptElimination<T> keep_elimination(const Balancings<T>& a, const StructuredOptions& options);

// That of a balanced matrix without a cut.
template <Scalar T>
struct KeptInverse {
  BalancedDisplacement<T> a;
  InverseGenerators<T> generators;
};

template <Scalar T>
std::vector<T> diagonal_of_inverse(const KeptInverse<T>& kept);

// tr(A⁻¹ S), for an S that is Toeplitz in blocks of A's stride.
template <Scalar T>
T trace_of_solution(const KeptInverse<T>& kept, const Displacement<T>& s);

// For a definite matrix A = L Lᴴ that is Toeplitz, in blocks or not. Replaces the column-major vectors by L
// or L⁻¹ times them, and eliminates again for that.
template <Scalar T>
void apply_lower(const Balancings<T>& a, Method method, LowerOp op, std::vector<T>& vectors);

}  // namespace tessera::detail
