// The rows of [G B] in tiles, distributed in turn over all ranks and GPUs.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "algorithms/structured/scattered.hpp"
#include "codelets/structured/schur_steps.hpp"

namespace tessera::detail {

// Where the shift of G, on the left, or of B is cut. Row 0 stands for nowhere.
struct ShiftCut {
  Index row = 0;
  Side side = Side::left;
};

// 0, n, and the cut and the multiples of `size` between them.
std::vector<Index> boundaries(Index n, Index size, Index cut);

inline Index whole_multiple(Index size, Index unit) { return std::max<Index>(size / unit, 1) * unit; }

template <Scalar T>
using TakeSteps =
    std::function<void(Priority, const Steps<T>&, const RowsWithHalo<T>& before, const Tile<T>& after)>;

// An update reads the rows above its tile as they were before, so each tile has two buffers, used in turn.
template <Scalar T>
class GeneratorTiles {
 public:
  // All zeros.
  GeneratorTiles(Graph& graph, Index n, Index rank, Index tile, ShiftCut cut,
                 TakeSteps<T> take = take_steps<T>);

  // Columns [first, first + count) get those of the source from `source_col` on.
  void load_columns(Index first, Index count, const Scattered<T>& source, Index source_col,
                    bool conjugated = false);
  void set(const Entry<T>& entry);
  // Of the top rows, from this column on.
  void set_diagonal(Real<T> value, Index first_col, Index count);

  [[nodiscard]] const RowTiles<T>& tiles() const { return current_; }

  // A copy of rows [0, last).
  [[nodiscard]] Tile<T> leading(Index last) const;

  // A new tile with what the steps make of rows [first, last), which the cut does not divide.
  [[nodiscard]] Tile<T> look_ahead(Priority priority, const Steps<T>& steps, Index first, Index last) const;

  // Rows [first, last) for this reader, as they were before the last `advance`, which has reached them.
  [[nodiscard]] TileList<T> former_rows(Owner reader, Index first, Index last) const;
  // At the owner of these rows.
  [[nodiscard]] Tile<T> room_for(Index first, Index last) const;

  // Takes the steps of panel k on the rows from `first` on, as far as the tile of row `last` − 1.
  void advance(Index k, const Steps<T>& steps, Index first, Index last);

 private:
  [[nodiscard]] std::size_t containing(Index row) const;
  [[nodiscard]] RowsWithHalo<T> with_halo(Index first, Index last, Index halo) const;

  Index rank_;
  ShiftCut cut_;
  TakeSteps<T> take_;
  RowTiles<T> current_;
  RowTiles<T> former_;
};

// A panel's steps, and the next panel's rows if it has found those too.
template <Scalar T>
struct EliminatedPanel {
  Steps<T> steps;
  std::optional<Tile<T>> next{};
};

// Eliminates the panels between these rows in turn, with look-ahead, and takes their steps on the other rows
// and on the border's, if there is one.
template <Scalar T>
void sweep_panels(
    GeneratorTiles<T>& generators, GeneratorTiles<T>* border, const std::vector<Index>& starts,
    const std::function<EliminatedPanel<T>(Priority, const Tile<T>& rows, Index first)>& eliminate,
    Index row_cut = 0);

}  // namespace tessera::detail
