#pragma once

#include <cstdint>

#include "algorithms/qr/block_reflector.hpp"

namespace tessera::detail {

// What the errors are small beside: each column, or 1, for part of a matrix whose largest entry is near that.
enum class PanelScale : std::uint8_t { columns, one };

// A = H R, in place and in LAPACK's form, for a view within one column of tiles that is not wider than tall.
// Blank tiles below the triangle cost nothing. A panel that spans ranks stays where it is, and only
// squares travel; then it waits to learn whether Cholesky QR has worked.
template <Scalar T>
BlockReflector<T> factor_panel(Priority priority, const TileView<T>& panel,
                               PanelScale scale = PanelScale::columns);

}  // namespace tessera::detail
