#include "codelets/movement/pack_buffers.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "codelets/entrywise/add.hpp"
#include "codelets/entrywise/fingerprint.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The entries of a column from (i, j) down.
template <class Element>
struct ColumnRun {
  ColumnRun(const Block<Element>& block, Index i, Index j)
      : first(block.data() + (block.transposed ? j + i * block.ld : i + j * block.ld)),
        stride(block.transposed ? block.ld : 1) {}

  Element* first;
  Index stride;
};

template <Scalar T>
void copy_run(ColumnRun<const T> source, ColumnRun<T> target, Index length) {
  if (source.stride == 1 && target.stride == 1) {
    std::memcpy(target.first, source.first, static_cast<std::size_t>(length) * sizeof(T));
  } else {
    for (Index i = 0; i < length; ++i) target.first[i * target.stride] = source.first[i * source.stride];
  }
}

template <Scalar T>
void copy_piece(cpu::Worker& /*worker*/, const Piece& piece, TileEnd tile_end, Input<T> source,
                Block<T> target) {
  const BlockCyclicRange& rows = piece.rows;
  // A few rows of a row-major array stay in the cache from one column to the next.
  const Index strip = source.transposed || target.transposed ? 64 : rows.count();
  for (Index top = 0; top < rows.count(); top += strip) {
    for (Index j = 0; j < piece.cols.count(); ++j) {
      const Index col = piece.cols[j];
      const Index end = std::min(top + strip, rows.before(piece.band.end(col, Band::unbounded)));
      for (Index i = std::max(top, rows.before(piece.band.begin(col))); i < end;) {
        const Index length =
            tile_end == TileEnd::neither ? end - i : std::min(end - i, rows.rest_of_block(i));
        copy_run<T>(tile_end == TileEnd::source ? ColumnRun(source, rows[i], col) : ColumnRun(source, i, j),
                    tile_end == TileEnd::target ? ColumnRun(target, rows[i], col) : ColumnRun(target, i, j),
                    length);
        i += length;
      }
    }
  }
}

template <Scalar T>
void copy_piece(gpu::Worker& worker, const Piece& piece, TileEnd tile_end, Input<T> source, Block<T> target) {
  const Region shape{{}, piece.rows.count(), piece.cols.count(), target.transposed};
  // Without gaps, no entry needs the divisions that find its place.
  if (tile_end == TileEnd::neither && piece.rows[shape.rows - 1] < shape.rows &&
      piece.cols[shape.cols - 1] < shape.cols)
    return copy_block(worker, source, target, piece.band);
  for_each_entry(worker, shape, Band::all(), CopyPiece<T>{piece, tile_end, source, target});
}

template <class Element>
Block<Element> in_array(const CallerArray<Element>& array, const Piece& piece) {
  return part(array.entries, piece.rows.first(), piece.cols.first(), piece.rows.count(), piece.cols.count());
}

template <class Element>
Block<Element> in_buffer(const Block<Element>& contents, const Piece& piece) {
  return part(contents, piece.buffer_row, 0, piece.rows.count(), piece.cols.count());
}

template <class... Arguments>
void submit_in(Memory memory, const TaskInfo& info, const Arguments&... arguments) {
  memory == Memory::host ? submit<Runs::on_cpu>(info, arguments...) : submit(info, arguments...);
}

// Tasks keep the pieces of pack buffers, but not their memory.
template <class Member, Scalar T>
std::vector<Member> each_buffers(Member PackBuffer<T>::* member, const std::vector<PackBuffer<T>>& buffers) {
  std::vector<Member> members;
  members.reserve(buffers.size());
  for (const PackBuffer<T>& buffer : buffers) members.push_back(buffer.*member);
  return members;
}

}  // namespace

template <Scalar T>
void pack_array(const CallerArray<const T>& array, const PackBuffer<T>& buffer) {
  submit_in(
      array.memory, {"pack array", critical(0)},
      [array, pieces = buffer.pieces](auto& worker, auto contents) {
        for (const Piece& piece : pieces)
          copy_piece(worker, piece, TileEnd::neither, in_array(array, piece), in_buffer(contents, piece));
      },
      write(buffer.contents));
}
TESSERA_INSTANTIATE(pack_array);

template <Scalar T>
void unpack_to_array(const PackBuffer<T>& buffer, int rank, const CallerArray<T>& array,
                     const Receipt& receipt) {
  submit_in(
      array.memory, {"unpack to array", critical(0), Owner{rank, array.gpu}},
      [array, pieces = buffer.pieces](auto& worker, auto contents, std::span<char> /*receipt*/) {
        for (const Piece& piece : pieces)
          copy_piece(worker, piece, TileEnd::neither, in_buffer(contents, piece), in_array(array, piece));
      },
      read(buffer.contents), receipt.slots());
}
TESSERA_INSTANTIATE(unpack_to_array);

template <Scalar T>
void array_to_tiles(const CallerArray<const T>& array, const std::vector<Piece>& pieces,
                    const std::vector<Tile<T>>& tiles, bool overwrites) {
  submit(
      {"array to tiles", critical(0)},
      [array, pieces](auto& worker, const auto& blocks) {
        for (const Piece& piece : pieces)
          copy_piece(worker, piece, TileEnd::neither, in_array(array, piece), blocks[piece.tile]);
      },
      overwrites ? write(tiles) : update(tiles));
}
TESSERA_INSTANTIATE(array_to_tiles);

template <Scalar T>
void tiles_to_array(const std::vector<Tile<T>>& tiles, const std::vector<Piece>& pieces,
                    const CallerArray<T>& array) {
  submit(
      {"tiles to array", critical(0)},
      [array, pieces](auto& worker, const auto& blocks) {
        for (const Piece& piece : pieces)
          copy_piece(worker, piece, TileEnd::neither, blocks[piece.tile], in_array(array, piece));
      },
      read(tiles));
}
TESSERA_INSTANTIATE(tiles_to_array);

template <Scalar T>
void fingerprint_array(Graph& graph, int rank, const CallerArray<const T>& array, Band band,
                       const HostFuture<ColumnSummary>& future) {
  // The tile only gives the task its place.
  submit(
      {"fingerprint array", critical(0)},
      [band, block = array.entries](auto& worker, Block<T> /*tile*/, std::span<ColumnSummary> slots) {
        update_summaries(worker, slots, [&](ColumnSummary* summaries) {
          summarize_columns(worker, block, band, 0, Fingerprint<T>{block, 0}, summaries);
        });
      },
      write(scratch_tile<T>(graph, {rank, array.gpu}, 1, 1)), future.slots());
}
TESSERA_INSTANTIATE(fingerprint_array);

template <Scalar T>
void pack_tiles(const std::vector<Tile<T>>& tiles, const std::vector<PackBuffer<T>>& buffers) {
  submit(
      {"pack tiles", critical(0)},
      [pieces = each_buffers(&PackBuffer<T>::pieces, buffers)](auto& worker, const auto& blocks,
                                                               const auto& contents) {
        for (std::size_t p = 0; p < pieces.size(); ++p) {
          for (const Piece& piece : pieces[p])
            copy_piece(worker, piece, TileEnd::source, blocks[piece.tile], in_buffer(contents[p], piece));
        }
      },
      read(tiles), write(each_buffers(&PackBuffer<T>::contents, buffers)));
}
TESSERA_INSTANTIATE(pack_tiles);

template <Scalar T>
void unpack_to_tiles(const std::vector<PackBuffer<T>>& buffers, const std::vector<Tile<T>>& tiles,
                     bool overwrites, const Receipt& receipt) {
  submit(
      {"unpack to tiles", critical(0)},
      [pieces = each_buffers(&PackBuffer<T>::pieces, buffers)](
          auto& worker, const auto& contents, const auto& blocks, std::span<char> /*receipt*/) {
        for (std::size_t p = 0; p < pieces.size(); ++p) {
          for (const Piece& piece : pieces[p])
            copy_piece(worker, piece, TileEnd::target, in_buffer(contents[p], piece), blocks[piece.tile]);
        }
      },
      read(each_buffers(&PackBuffer<T>::contents, buffers)), overwrites ? write(tiles) : update(tiles),
      receipt.slots());
}
TESSERA_INSTANTIATE(unpack_to_tiles);

}  // namespace tessera::detail
