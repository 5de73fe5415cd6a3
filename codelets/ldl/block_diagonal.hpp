// Products and solves with D.
#pragma once

#include <vector>

#include "codelets/ldl/pivot.hpp"
#include "codelets/shared_array.hpp"
#include "runtime/graph/priority.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// What a row of tiles brings to the update A = A − L (L D)ᴴ.
template <Scalar T>
struct UpdateFactors {
  Tile<T> l;
  Tile<T> ld;
};

// From tiles of L that lie side by side. The copy of L frees them for the next panel, which may share them.
template <Scalar T>
UpdateFactors<T> update_factors(Priority priority, Symmetry symmetry, const std::vector<Tile<T>>& l,
                                const SharedArray<PivotColumn<T>>& d);

// B = D⁻¹ B, for tiles that lie one below the other.
template <Scalar T>
void divide_by_pivots(Symmetry symmetry, const SharedArray<PivotColumn<T>>& d, const std::vector<Tile<T>>& b);

}  // namespace tessera::detail
