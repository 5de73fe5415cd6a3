// The rows of [G B] in tiles, distributed in turn over all ranks and GPUs.
#pragma once

#include <vector>

#include <algorithm>
#include <functional>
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
struct RowsFrom {
  Index first;
  Tile<T> rows;
};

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

  // From column-major values that outlast the tasks.
  void load_columns(HostArray<const T> values, Index first_col, bool conjugated = false);
  void set(const Entry<T>& entry);
  // Of the top rows, from this column on.
  void set_diagonal(Real<T> value, Index first_col, Index count);

  [[nodiscard]] std::vector<RowsFrom<T>> columns(Index first, Index count) const;
  // After the last step.
  void drop_spare_buffers();

  // Column-major, on every rank. Waits.
  [[nodiscard]] std::vector<T> gather() const;

  // A copy of rows [0, last).
  [[nodiscard]] Tile<T> leading(Index last) const;

  // A new tile with what the steps make of rows [first, last), which the cut does not divide.
  [[nodiscard]] Tile<T> look_ahead(Priority priority, const Steps<T>& steps, Index first, Index last) const;

  // Takes the steps of panel k on the rows from `first` on, as far as the tile of row `last` − 1.
  void advance(Index k, const Steps<T>& steps, Index first, Index last);

 private:
  struct Buffers {
    Index first;
    Tile<T> current;
    Tile<T> next;

    [[nodiscard]] Index last() const { return first + current.rows; }
  };

  [[nodiscard]] std::size_t containing(Index row) const;
  [[nodiscard]] std::vector<Tile<T>> pieces(Index first, Index last) const;
  [[nodiscard]] RowsWithHalo<T> with_halo(Index first, Index last, Index halo) const;

  Index n_;
  Index rank_;
  ShiftCut cut_;
  TakeSteps<T> take_;
  std::vector<Buffers> tiles_;
};

// Eliminates the panels between these rows in turn, with look-ahead, and takes their steps on the other rows
// and on the border's, if there is one.
template <Scalar T>
void sweep_panels(GeneratorTiles<T>& generators, GeneratorTiles<T>* border, const std::vector<Index>& starts,
                  const std::function<Steps<T>(Priority, const Tile<T>& rows, Index first)>& eliminate,
                  Index row_cut = 0);

}  // namespace tessera::detail
