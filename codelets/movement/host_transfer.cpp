#include "codelets/movement/host_transfer.hpp"

#include "codelets/entrywise/add.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
HostArray<T> as_host_array(Block<T> block) {
  return column_major(block.data(), block.rows, block.cols, block.ld);
}

template <Scalar T>
void run_on_caller(const TileOperand<T>& operand, const HostAccess<T>& access) {
  operand.access.data->graph->run_on_caller(
      operand.access, [&](void* address) { access(as_host_array(operand.at(address))); });
}

}  // namespace

template <Scalar T>
void produce_tile(const Tile<T>& tile, Threads threads, const HostAccess<T>& produce) {
  // A tile bound for a GPU passes through a buffer that the next one reuses, and keeps no host memory.
  const bool in_place = !tile.graph().machine().on_gpu && !tile.transposed && !tile.conjugated;
  const Tile<T> target = in_place ? tile : scratch_tile<T>(tile.graph(), tile.owner(), tile.rows, tile.cols);
  if (threads == Threads::caller) {
    run_on_caller(write(target), produce);
  } else {
    submit<Runs::on_cpu>(
        {"fill"}, [=](cpu::Worker& /*worker*/, Block<T> block) { produce(as_host_array(block)); },
        write(target));
  }
  if (!in_place) geadd(critical(0), 1, target, 0, tile);
}
TESSERA_INSTANTIATE(produce_tile);

template <Scalar T>
void change_tile(const Tile<T>& tile, const HostAccess<T>& change) {
  run_on_caller(update(tile), change);
}
TESSERA_INSTANTIATE(change_tile);

template <Scalar T>
void download_tile(const Tile<T>& tile, const HostFuture<T>& future, Index first) {
  if (tile.is_blank()) return;
  submit(
      {"download", critical(0)},
      [](auto& worker, auto block, std::span<T> slots) { download_block(worker, block, slots); }, read(tile),
      future.slots(first, tile.rows * tile.cols));
}
TESSERA_INSTANTIATE(download_tile);

template <Scalar T>
void download_diagonal(const Tile<T>& tile, const HostFuture<T>& future, Index first) {
  if (tile.is_blank()) return;
  download_diagonals<T>({square(tile)}, future, first);
}
TESSERA_INSTANTIATE(download_diagonal);

template <Scalar T>
void download_diagonals(const TileList<T>& squares, const HostFuture<T>& future, Index first) {
  for (auto begin = squares.begin(); begin != squares.end();) {
    const Machine& machine = begin->graph().machine();
    const TileList<T> run(begin, std::find_if(begin, squares.end(), [&](const Tile<T>& tile) {
                            return machine.memory_of(tile.owner()) != machine.memory_of(begin->owner());
                          }));
    submit(
        {"download"},
        [](auto& worker, const auto& blocks, std::span<T> slots) {
          std::vector<Input<T>> diagonals;
          diagonals.reserve(blocks.size());
          for (const Input<T>& block : blocks) diagonals.push_back(transpose(diagonal_of(block)));
          worker.download(stack(worker, diagonals).data(), slots);
        },
        read(run), future.slots(first, stacked_rows(run)));
    first += stacked_rows(run);
    begin += std::ssize(run);
  }
}
TESSERA_INSTANTIATE(download_diagonals);

}  // namespace tessera::detail
