// Least squares and least norm with a tall matrix that stays at hand. Both are the augmented system
//
//   [ I   A ] [ r ]   [ b ]         [ 0 ]
//   [ Aᴴ  0 ] [ x ] = [ 0 ]   or    [ b ] ,
//
// which QR solves and which can be refined, unlike the residual of x alone (Björck).
#pragma once

#include <optional>
#include <string_view>

#include "algorithms/distributed/permute.hpp"
#include "algorithms/norms/row_sizes.hpp"
#include "algorithms/qr/least_squares.hpp"
#include "algorithms/solve/refinement.hpp"
#include "tessera/solve.hpp"

namespace tessera::detail {

// Throws `singular` if there is a dependent line, which is a "row" or a "column".
void require_independent(std::optional<Index> dependent, std::string_view line);

// Whether some rows so outweigh the others that a QR in their given order may lose those. The sizes are
// the largest magnitudes.
template <Scalar T>
bool has_heavy_rows(const TileView<T>& a, const RowSizes& rows, const std::vector<double>& columns);

template <Scalar T>
class LeastSquaresSolver {
 public:
  // A is finite. `line` is what the caller's matrix has for its columns.
  LeastSquaresSolver(TileView<T> a, std::string_view line);

  // X minimizes ‖A X − B‖, or with an op, has the least norm with Aᴴ X = B. B and X may have any tiles.
  // A report takes several more solves.
  void solve(Op op, const TileView<T>& b, const TileView<T>& x, DenseSolve* report = nullptr);

 private:
  // The QR of the scaled matrix, with its rows and columns in these orders. Empty ones change nothing.
  struct Attempt {
    Permutation rows;
    Permutation cols;
    Reflectors<T> q{};
    Conditioning conditioning{};
    bool singular = false;
  };

  [[nodiscard]] Attempt factorize(Permutation rows, Permutation cols) const;
  [[nodiscard]] System<T> system_of(const Attempt& attempt) const;
  [[nodiscard]] std::optional<Attempt> with_heavy_rows_first();
  [[nodiscard]] TileView<T> blank_sides(Index cols) const;

  TileView<T> a_;
  std::string_view line_;
  Exponents units_;      // of the columns
  Index first_unknown_;  // x starts on a new tile
  bool has_tried_sorting_ = false;
  Attempt best_;
};

}  // namespace tessera::detail
