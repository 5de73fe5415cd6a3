// Chooses a method for a structured matrix, checks its result, and refines solutions.
#pragma once

#include "algorithms/structured/displacement.hpp"
#include "tessera/structured.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// These wait.
template <Scalar T>
StructuredLogDet<T> structured_log_det(Graph& graph, const Displacement<T>& t,
                                       const StructuredOptions& options);

// B = T⁻¹ B, for a B whose columns' largest entries are near 1. Throws `singular`.
template <Scalar T>
StructuredSolve structured_solve(const Displacement<T>& t, const TileView<T>& b,
                                 const StructuredOptions& options);

}  // namespace tessera::detail
