// The rows of [G B] in tiles, distributed in turn over all ranks and GPUs.
#pragma once

#include <vector>

#include "codelets/structured/schur_steps.hpp"

namespace tessera::detail {

// Where the shift of G, on the left, or of B is cut. Row 0 stands for nowhere.
struct ShiftCut {
  Index row = 0;
  Side side = Side::left;
};

// 0, n, and the cut and the multiples of `size` between them.
std::vector<Index> boundaries(Index n, Index size, Index cut);

// An update reads the rows above its tile as they were before, so each tile has two buffers, used in turn.
template <Scalar T>
class GeneratorTiles {
 public:
  // All zeros.
  GeneratorTiles(Graph& graph, Index n, Index rank, Index tile, ShiftCut cut);

  // From column-major values that outlast the tasks.
  void load(const std::vector<T>& values);
  void set(const Entry<T>& entry);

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
  std::vector<Buffers> tiles_;
};

}  // namespace tessera::detail
