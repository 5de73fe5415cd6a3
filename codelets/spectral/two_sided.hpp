// The steps of Hᴴ A H = A − V Wᴴ − W Vᴴ, for a Hermitian A and H = I − V T Vᴴ. Their products are thin, so
// each task takes several tiles.
#pragma once

#include <vector>

#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// C = A₁ B₁ + A₂ B₂ + ⋯
template <Scalar T>
void sum_products(Priority priority, const std::vector<Tile<T>>& a, const std::vector<Tile<T>>& b,
                  const Tile<T>& c);

// [V W V] from Y = A V, in columns of tiles. It contains both factors of the update [V W] [W V]ᴴ.
template <Scalar T>
void form_update_factors(Priority priority, const std::vector<Tile<T>>& v, const Tile<T>& t,
                         const std::vector<Tile<T>>& y, const std::vector<Tile<T>>& vwv);

}  // namespace tessera::detail
