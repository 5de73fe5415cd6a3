#include "codelets/entrywise/scale.hpp"

#include "codelets/entrywise/entry_operations.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void scale_tile(const SharedArray<int>& row_exponents, const Tile<T>& a,
                const SharedArray<int>& col_exponents, Band band) {
  if (a.is_blank()) return;
  submit(
      {"scale"},
      [=](auto& worker, auto block) {
        for_each_entry(worker, block, band,
                       ScaleByPowersOfTwo<T>{row_exponents.on(worker), col_exponents.on(worker), block});
      },
      update(a));
}
TESSERA_INSTANTIATE(scale_tile);

template <Scalar T>
void take_magnitudes(const Tile<T>& a) {
  if (a.is_blank()) return;
  submit(
      {"magnitudes"},
      [](auto& worker, auto block) {
        for_each_entry(worker, block, Band::all(), CopyScaled<T>{{Input<T>(block), Form::magnitudes}, block});
      },
      update(a));
}
TESSERA_INSTANTIATE(take_magnitudes);

}  // namespace tessera::detail
