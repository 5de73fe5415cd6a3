// The eigenproblem of one tile, by the vendor's library. The values go to the reply.
// cuSOLVER may leave close ones out of order.
#pragma once

#include <cstdint>

#include "codelets/shared_array.hpp"
#include "runtime/graph/reply.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

enum class EigenJob : std::uint8_t { values, vectors };

// Reads the lower triangle of a tile that is seen as it is stored, and leaves the vectors in its place.
// If the library fails, the first value is NaN.
template <Scalar T>
void heev(EigenJob job, const Tile<T>& a, const Reply<Real<T>>& values);

// For the tridiagonal matrix with diagonal d and subdiagonal e. Its values take the slots from `first` on.
template <std::floating_point R>
void stev(const SharedArray<double>& d, const SharedArray<double>& e, const Tile<R>& vectors,
          const Reply<double>& values, Index first);

}  // namespace tessera::detail
