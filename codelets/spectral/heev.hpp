// The eigenproblem of one tile, by the vendor's library. The values go to the future.
// cuSOLVER may leave close ones out of order.
#pragma once

#include <cstdint>

#include "runtime/graph/host_future.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

enum class EigenOutput : std::uint8_t { values, vectors };

// Reads the lower triangle of a tile that is seen as it is stored, and leaves the vectors in its place.
// If the library fails, the first value is NaN.
template <Scalar T>
void heev(EigenOutput output, const Tile<T>& a, const HostFuture<Real<T>>& values);

}  // namespace tessera::detail
