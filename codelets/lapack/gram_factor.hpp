// The tasks of Cholesky QR for a panel that spans ranks.
#pragma once

#include <cstdint>

#include "runtime/graph/host_future.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// The lower triangle of Aᴴ A for stacked tiles, in a new tile beside the first, with zeros above.
template <Scalar T>
Tile<T> gram_of(Priority priority, const TileList<T>& a);

// The second pass of Cholesky QR is accurate only if the first came near.
enum class CholeskyQrPass : std::uint8_t { first, second };

// Turns a Gram matrix into its lower Cholesky factor, with zeros above. If it is not fit for this pass, the
// slot is set to 1 and the factor is the identity.
template <Scalar T>
void factor_gram_matrix(Priority priority, CholeskyQrPass pass, const Tile<T>& gram,
                        const HostFuture<int>::Slots& has_failed);

}  // namespace tessera::detail
