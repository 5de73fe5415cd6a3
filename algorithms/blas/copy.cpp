#include "algorithms/blas/copy.hpp"

#include "codelets/entrywise/add.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void add(Factor<T> alpha, const TileView<T>& a, Factor<T> beta, const TileView<T>& b, Band band) {
  b.for_each_tile(
      [&](const Tile<T>& target, Position corner) {
        const Band in_target = band.from(corner.row, corner.col);
        const TileView<T> sources = part(a, corner.row, corner.col, target.rows, target.cols);
        sources.for_each_tile(
            [&](const Tile<T>& source, Position at) {
              const bool is_small =
                  2 * source.bytes() <= source.data->bytes && !source.data->is_held_by(target.owner().rank);
              geadd({}, alpha, is_small ? packed_for(target.owner(), source, {}) : source, beta,
                    part(target, at.row, at.col, source.rows, source.cols), in_target.from(at.row, at.col));
            },
            in_target);
        sources.release_remote_copies();
      },
      band);
}
TESSERA_INSTANTIATE(add);

template <Scalar T>
void assign(Factor<T> value, const TileView<T>& a, Band band) {
  a.for_each_tile([&](const Tile<T>& tile,
                      Position corner) { laset({}, value, tile, band.from(corner.row, corner.col)); },
                  band);
}
TESSERA_INSTANTIATE(assign);

template <Scalar T>
void mirror_lower(const TileView<T>& a, Symmetry symmetry) {
  copy(as_lower(Triangle::upper, a, symmetry), a, Band::strictly_upper());
  if (symmetry == Symmetry::symmetric) return;
  for (Index k = 0; k < a.tile_rows(); ++k) make_diagonal_real({}, a(k, k));
}
TESSERA_INSTANTIATE(mirror_lower);

}  // namespace tessera::detail
