#pragma once

#include "algorithms/structured/grading.hpp"
#include "algorithms/structured/methods.hpp"
#include "tessera/structured.hpp"

namespace tessera::detail {

template <Scalar T>
struct FoundDeterminant : StructuredLogDet<T> {
  bool definite = false;  // found out only where the result is not within the tolerance
};

template <Scalar T>
struct DeterminantAttempt : Verdict {
  LogDet<T> determinant;
};

template <Scalar T>
struct SolvedProbes {
  TileView<T> probes;
  TileView<T> solutions;
};

// The determinant of the matrix as it was given, with its estimate. Waits.
template <Scalar T>
DeterminantAttempt<T> judge_determinant(Method method, const BalancedDisplacement<T>& a,
                                        const Elimination<T>& elimination, const LinearMap<T>& product,
                                        const SolvedProbes<T>& solved, double tolerance);

// By a structured method, or the best of them. Waits.
template <Scalar T>
FoundDeterminant<T> structured_log_det(const Balancings<T>& a, const StructuredOptions& options);

}  // namespace tessera::detail
