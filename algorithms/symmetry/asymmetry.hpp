// Compares a square matrix with its mirror image, entry by entry.
#pragma once

#include <optional>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Powers of two s with |a(i, j)| at most about s[i] s[j], and near that somewhere in each row: the unknowns'
// units. From the lower triangle, which is finite. A row of zeros gets 0.
template <Scalar T>
std::vector<double> symmetric_scales(const TileView<T>& a);

// The first entry of the band, by columns, that differs from its mirror image by more than the data's own
// rounding. The band is the lower triangle or the diagonal; the latter reads nothing above it. All that is
// read is finite.
template <Scalar T>
std::optional<Position> first_asymmetry(const TileView<T>& a, Symmetry symmetry,
                                        const std::vector<double>& scales, Band band = Band::lower());

}  // namespace tessera::detail
