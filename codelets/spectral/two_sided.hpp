// The steps of Hᴴ A H = A − V Wᴴ − W Vᴴ, for a Hermitian A and H = I − V T Vᴴ. Their products are thin, so
// each task takes several tiles.
#pragma once

#include <optional>

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// C = A₁ B₁ + A₂ B₂ + ⋯
template <Scalar T>
void sum_products(Priority priority, const TileList<T>& a, const TileList<T>& b, const Tile<T>& c);

// Vᴴ Y in a new tile beside Y, for two columns of tiles.
template <Scalar T>
Tile<T> thin_inner_product(Priority priority, const TileList<T>& v, const TileList<T>& y);

// [V W V] for some rows of V and Y = A V, which contains both factors of the update [V W] [W V]ᴴ. Unless the
// rows are all, it needs Vᴴ Y. Returns a part of one new tile for each tile of V.
template <Scalar T>
TileList<T> form_update_factors(Priority priority, Owner owner, const TileList<T>& v, const Tile<T>& t,
                                const TileList<T>& y, const std::optional<Tile<T>>& projection);

}  // namespace tessera::detail
