#include "codelets/spectral/columns.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void find_leading(const SharedArray<double>& thresholds, const Tile<T>& a, const Tile<T>& found) {
  if (a.is_blank()) return;
  submit(
      {"find leading", {}, a.owner()},
      [=](auto& worker, auto block, auto entries) {
        for_each_entry(worker, entries, Band::all(),
                       FindLeading<T>{thresholds.on(worker), block, block.rows, entries});
      },
      read(a), update(found));
}
TESSERA_INSTANTIATE(find_leading);

template <Scalar T>
void scale_tile_columns(const SharedArray<ColumnScale<T>>& scales, const Tile<T>& a) {
  if (a.is_blank()) return;
  submit(
      {"scale columns"},
      [=](auto& worker, auto block) {
        for_each_entry(worker, block, Band::all(), ScaleColumns<T>{scales.on(worker), block});
      },
      update(a));
}
TESSERA_INSTANTIATE(scale_tile_columns);

template <Scalar T>
void copy_real(const Tile<Real<T>>& source, const Tile<T>& target) {
  submit(
      {"copy real"},
      [](auto& worker, auto from, auto to) {
        for_each_entry(worker, to, Band::all(), CopyReal<T>{from, to});
      },
      read(source), write(target));
}
TESSERA_INSTANTIATE(copy_real);

}  // namespace tessera::detail
