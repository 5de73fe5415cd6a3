#pragma once

#include "algorithms/structured/grading.hpp"
#include "tessera/structured.hpp"

namespace tessera::detail {

// By a structured method, or the best of them. Waits.
template <Scalar T>
StructuredLogDet<T> structured_log_det(Graph& graph, const Balancings<T>& a,
                                       const StructuredOptions& options);

}  // namespace tessera::detail
