#include "algorithms/structured/generator_tiles.hpp"

#include <algorithm>
#include <utility>

#include "algorithms/distributed/broadcast.hpp"
#include "codelets/entrywise/add.hpp"
#include "codelets/movement/packed.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

std::vector<Index> boundaries(Index n, Index size, Index cut) {
  std::vector<Index> rows;
  for (Index row = 0; row < n; row += size) {
    rows.push_back(row);
    if (row < cut && cut < row + size) rows.push_back(cut);
  }
  rows.push_back(n);
  return rows;
}

template <Scalar T>
GeneratorTiles<T>::GeneratorTiles(Graph& graph, Index n, Index rank, Index tile, ShiftCut cut,
                                  TakeSteps<T> take)
    : rank_(rank), cut_(cut), take_(std::move(take)) {
  const std::vector<Index> rows = boundaries(n, tile, cut.row);
  for (std::size_t i = 0; i + 1 < rows.size(); ++i) {
    const Owner owner = graph.machine().owner_in_turn(std::ssize(current_));
    const auto buffer = [&] { return scratch_tile<T>(graph, owner, rows[i + 1] - rows[i], 2 * rank); };
    current_.push_back({rows[i], buffer()});
    former_.push_back({rows[i], buffer()});
  }
}

template <Scalar T>
void GeneratorTiles<T>::load_columns(Index first, Index count, const Scattered<T>& source, Index source_col,
                                     bool conjugated) {
  for (const auto& [top, rows] : columns_in(current_, first, count))
    source.load({top, source_col}, conjugated ? conjugate(rows) : rows);
}

template <Scalar T>
void GeneratorTiles<T>::set(const Entry<T>& entry) {
  const auto& [first, rows] = current_[containing(entry.row)];
  laset({}, entry.value, part(rows, entry.row - first, entry.col, 1, 1));
}

template <Scalar T>
void GeneratorTiles<T>::set_diagonal(Real<T> value, Index first_col, Index count) {
  laset({}, value, part(current_.front().rows, 0, first_col, count, count), Band::diagonal());
}

template <Scalar T>
Tile<T> GeneratorTiles<T>::leading(Index last) const {
  const Tile<T>& source = current_.front().rows;
  const Tile<T> copy = scratch_tile<T>(source.graph(), source.owner(), last, source.cols);
  restack(critical(0), tiles_between(current_, 0, last), {copy});
  return copy;
}

template <Scalar T>
Tile<T> GeneratorTiles<T>::look_ahead(Priority priority, const Steps<T>& steps, Index first,
                                      Index last) const {
  const Tile<T> rows = room_for(first, last);
  take_(priority, steps, with_halo(first, last, steps.count), rows);
  return rows;
}

template <Scalar T>
TileList<T> GeneratorTiles<T>::former_rows(Owner reader, Index first, Index last) const {
  TileList<T> pieces = tiles_between(former_, first, last);
  for (Tile<T>& piece : pieces) piece = packed_for(reader, piece);
  return pieces;
}

template <Scalar T>
Tile<T> GeneratorTiles<T>::room_for(Index first, Index last) const {
  const Tile<T>& tile = current_[containing(first)].rows;
  return scratch_tile<T>(tile.graph(), tile.owner(), last - first, tile.cols);
}

template <Scalar T>
void GeneratorTiles<T>::advance(Index k, const Steps<T>& steps, Index first, Index last) {
  if (first >= last) return;
  const std::size_t top = containing(first);
  const std::size_t end = containing(last - 1) + 1;
  // The steps and the halos leave before any update is submitted.
  broadcast_in_turn(critical(k), steps.tile, static_cast<Index>(top), static_cast<Index>(end));
  std::vector<RowsWithHalo<T>> inputs;
  for (std::size_t i = top; i < end; ++i)
    inputs.push_back(with_halo(std::max(first, current_[i].first), current_[i].end(), steps.count));

  for (std::size_t i = top; i < end; ++i) {
    const Index dead = std::max<Index>(first - current_[i].first, 0);
    std::swap(current_[i], former_[i]);
    take_(lookahead(k, k + 1 + static_cast<Index>(i - top)), steps, inputs[i - top],
          part(current_[i].rows, dead, 0, current_[i].rows.rows - dead, 2 * rank_));
  }
}

template <Scalar T>
std::size_t GeneratorTiles<T>::containing(Index row) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(current_, row, {}, &RowsFrom<T>::end) -
                                  current_.begin());
}

template <Scalar T>
RowsWithHalo<T> GeneratorTiles<T>::with_halo(Index first, Index last, Index halo) const {
  const Index top = std::max<Index>(first - halo, 0);
  RowsWithHalo<T> rows{tiles_between(current_, top, last)};
  for (Tile<T>& piece : rows.pieces) piece = packed_for(rows.pieces.back().owner(), piece);
  if (top < cut_.row && cut_.row <= first)
    rows.beyond_cut = {{0, cut_.side == Side::left ? 0 : rank_}, cut_.row - top, rank_};
  return rows;
}

TESSERA_INSTANTIATE_CLASS(GeneratorTiles);

template <Scalar T>
void sweep_panels(GeneratorTiles<T>& generators, GeneratorTiles<T>* border, const std::vector<Index>& starts,
                  const std::function<EliminatedPanel<T>(Priority, const Tile<T>&, Index)>& eliminate,
                  Index row_cut) {
  const Index count = std::ssize(starts) - 1;
  const auto start = [&](Index k) { return starts[static_cast<std::size_t>(k)]; };
  Tile<T> panel = generators.leading(start(1));
  for (Index k = 0; k < count; ++k) {
    const auto [steps, next] = eliminate(critical(k), panel, start(k));
    if (k + 1 < count)
      panel = next ? *next : generators.look_ahead(critical(k), steps, start(k + 1), start(k + 2));
    if (k + 2 < count) generators.advance(k, steps, start(k + 1), starts.back());
    // The border's entries move down by one row a step.
    if (border != nullptr)
      border->advance(k, steps, 0, std::min(row_cut + start(k + 1) + steps.stride, starts.back()));
    panel.graph().progress().milestone("Schur", k + 1, count);
  }
}
TESSERA_INSTANTIATE(sweep_panels);

}  // namespace tessera::detail
