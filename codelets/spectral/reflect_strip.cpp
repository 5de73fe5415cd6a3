#include "codelets/spectral/reflect_strip.hpp"

#include "codelets/spectral/diamonds.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail {

template <Scalar T>
Tile<T> blank_strip(Graph& graph, Owner owner, Index rows, Index cols) {
  constexpr Index unit = strip_alignment_bytes / sizeof(T);
  // With an odd number of units, neighbouring lines fall into different sets of a cache.
  const auto padded = [](Index length) { return (ceil_div(length, unit) | 1) * unit; };
  const Tile<T> strip = graph.machine().on_gpu ? scratch_tile<T>(graph, owner, padded(rows), cols)
                                               : transpose(scratch_tile<T>(graph, owner, padded(cols), rows));
  return part(strip, 0, 0, rows, cols);
}
TESSERA_INSTANTIATE(blank_strip);

template <Scalar T>
void reflect_strip(Priority priority, Op op, Index width, const Tile<T>& reflectors, const Tile<T>& c) {
  const Index rows = std::min(reflectors.rows, c.rows - reflectors.cols / 2);
  submit(
      {"apply diamonds", priority, {}, multiply_adds<T>(2 * volume(rows, reflectors.cols, c.cols)).by({0.7})},
      [=](auto& worker, Input<T> record, Block<T> block) {
        const RecordedSteps<T> recorded{reinterpret_cast<const Number<T>*>(record.data()),
                                        record.ld,
                                        width,
                                        record.cols,
                                        ceil_div(record.rows, width),
                                        block.rows};
        apply_diamonds(worker, op, recorded, block);
      },
      read(reflectors), update(c));
}
TESSERA_INSTANTIATE(reflect_strip);

}  // namespace tessera::detail
