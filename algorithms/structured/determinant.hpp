#pragma once

#include "algorithms/structured/grading.hpp"
#include "tessera/structured.hpp"

namespace tessera::detail {

template <Scalar T>
struct FoundDeterminant : StructuredLogDet<T> {
  bool definite = false;  // found out only where the result is not within the tolerance
};

// By a structured method, or the best of them. Waits.
template <Scalar T>
FoundDeterminant<T> structured_log_det(Graph& graph, const Balancings<T>& a,
                                       const StructuredOptions& options);

}  // namespace tessera::detail
