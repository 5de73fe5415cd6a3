// The eigenproblem of one tile, by the vendor's library. The values go to the future.
// cuSOLVER may leave close ones out of order.
#pragma once

#include <cstdint>

#include "codelets/shared_array.hpp"
#include "runtime/graph/host_future.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

enum class EigenOutput : std::uint8_t { values, vectors };

// Reads the lower triangle of a tile that is seen as it is stored, and leaves the vectors in its place.
// If the library fails, the first value is NaN.
template <Scalar T>
void heev(EigenOutput output, const Tile<T>& a, const HostFuture<Real<T>>& values);

// For the tridiagonal matrix with diagonal d and subdiagonal e. Its values take the slots from `first` on.
template <std::floating_point R>
void stev(const SharedArray<double>& d, const SharedArray<double>& e, const Tile<R>& vectors,
          const HostFuture<double>& values, Index first);

}  // namespace tessera::detail
