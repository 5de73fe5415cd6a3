#include "codelets/movement/move_rows.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A lone entry of a row costs a whole sector of memory.
template <Scalar T>
Work moving_rows_of(const Tile<T>& buffer) {
  constexpr Index sector = 32;
  return {.bytes = buffer.bytes() + buffer.rows * buffer.cols * sector};
}

}  // namespace

// One loop serves all tiles, so that each column passes through the cache once.
template <Scalar T>
void pack_rows(Priority priority, const SharedArray<RowAddress>& rows, const std::vector<Tile<T>>& tiles,
               const Tile<T>& buffer) {
  submit(
      {"pack rows", priority, {}, moving_rows_of(buffer)},
      [=](auto& worker, const auto& blocks, auto target) {
        const std::vector<Entries<const T>> sources(blocks.begin(), blocks.end());
        for_each_entry(worker, part(blocks[0], 0, 0, target.rows, target.cols), Band::all(),
                       GatherRows<T>{rows.on(worker), worker.upload(std::span(sources)), target});
      },
      read(tiles), write(buffer));
}
TESSERA_INSTANTIATE(pack_rows);

template <Scalar T>
void unpack_rows(Priority priority, const SharedArray<RowAddress>& rows, const Tile<T>& buffer,
                 const std::vector<Tile<T>>& tiles) {
  submit(
      {"unpack rows", priority, {}, moving_rows_of(buffer)},
      [=](auto& worker, auto source, const auto& blocks) {
        const std::vector<Entries<T>> targets(blocks.begin(), blocks.end());
        for_each_entry(worker, part(blocks[0], 0, 0, source.rows, source.cols), Band::all(),
                       ScatterRows<T>{rows.on(worker), source, worker.upload(std::span(targets))});
      },
      read(buffer), update(tiles));
}
TESSERA_INSTANTIATE(unpack_rows);

}  // namespace tessera::detail
