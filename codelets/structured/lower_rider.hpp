// Applies the Cholesky factor of a Toeplitz matrix, or its inverse, in the course of the Schur algorithm.
//
// The conjugate vector rides as a third column of B, beside one of zeros in G. Each step takes a multiple of
// a column of L from it. The multiples that the steps find solve with L, and given ones multiply by it.
#pragma once

#include "codelets/shared_array.hpp"
#include "codelets/structured/schur_steps.hpp"
#include "runtime/graph/host_future.hpp"

namespace tessera::detail {

// For the records that came from these rows, which start at row `first`. A product changes the records'
// multiples.
template <Scalar T>
void carry_lower_rider(Priority priority, LowerOp op, const Steps<T>& records, const Tile<T>& rows,
                       Index first, Real<T> diagonal, const SharedArray<T>& conjugate_vector,
                       const HostFuture<T>& conjugate_result);

}  // namespace tessera::detail
