#include "codelets/move_rows.hpp"

#include "runtime/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Runs make_operation(moves, block) for each block.
template <class Worker, class Element, class MakeOperation>
void move_by_tile(Worker& worker, const MovesByTile& plan, const std::vector<Block<Element>>& blocks,
                  const MakeOperation& make_operation) {
  const RowMove* moves = plan.moves.on(worker);
  for (std::size_t t = 0; t < blocks.size(); ++t) {
    for_each_entry(worker, part(blocks[t], 0, 0, plan.counts[t], blocks[t].cols), Band::all(),
                   make_operation(moves, blocks[t]));
    moves += plan.counts[t];
  }
}

}  // namespace

template <Scalar T>
void pack_rows(Priority priority, const MovesByTile& plan, const std::vector<Tile<T>>& tiles,
               const Tile<T>& parcel) {
  submit(
      {"pack rows", priority},
      [=](auto& worker, const auto& blocks, auto target) {
        move_by_tile(worker, plan, blocks,
                     [&](const RowMove* moves, auto source) { return MoveRows<T>{moves, source, target}; });
      },
      read(tiles), write(parcel));
}
TESSERA_INSTANTIATE(pack_rows);

template <Scalar T>
void unpack_rows(Priority priority, const MovesByTile& plan, const Tile<T>& parcel,
                 const std::vector<Tile<T>>& tiles) {
  submit(
      {"unpack rows", priority},
      [=](auto& worker, auto source, const auto& blocks) {
        move_by_tile(worker, plan, blocks,
                     [&](const RowMove* moves, auto target) { return MoveRows<T>{moves, source, target}; });
      },
      read(parcel), update(tiles));
}
TESSERA_INSTANTIATE(unpack_rows);

}  // namespace tessera::detail
