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
void access_tile(const Tile<T>& tile, Mode mode, Threads threads, const HostAccess<T>& access) {
  // A GPU's tile passes through a buffer that the next one reuses, and keeps no host memory.
  const bool in_place = !tile.graph().machine().on_gpu && !tile.transposed && !tile.conjugated;
  const Tile<T> staged = in_place ? tile : scratch_tile<T>(tile.graph(), tile.owner(), tile.rows, tile.cols);
  if (!in_place && mode != Mode::write) geadd(critical(0), 1, tile, 0, staged);
  if (threads == Threads::caller) {
    run_on_caller(with_mode(mode, staged), access);
  } else {
    submit<Runs::on_cpu>(
        {"fill"}, [=](cpu::Worker& /*worker*/, Block<T> block) { access(as_host_array(block)); },
        with_mode(mode, staged));
  }
  if (!in_place && mode != Mode::read) geadd(critical(0), 1, staged, 0, tile);
}
TESSERA_INSTANTIATE(access_tile);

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
void upload_column(const SharedArray<T>& values, const TileList<T>& tiles) {
  submit(
      {"upload", critical(0)},
      [=](auto& worker, const auto& blocks) {
        unstack(worker, block_at(values.on(worker), stacked_rows(blocks), blocks[0].cols), blocks);
      },
      write(tiles));
}
TESSERA_INSTANTIATE(upload_column);

template <Scalar T>
void download_column(const TileList<T>& tiles, const HostFuture<T>& future) {
  submit(
      {"download", critical(0)},
      [](auto& worker, const auto& blocks, std::span<T> slots) {
        worker.download(stack(worker, blocks).data(), slots);
      },
      read(tiles), future.slots());
}
TESSERA_INSTANTIATE(download_column);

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
