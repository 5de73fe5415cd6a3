#include "algorithms/distributed/permute_symmetric.hpp"

#include <vector>

#include "codelets/entrywise/add.hpp"
#include "codelets/ldl/pivot.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Calls visit(half, first row, j) for the two halves of each full column of tiles j. The upper half is a
// stored row of tiles, mirrored. The diagonal tile is in both.
template <Scalar T, class Visit>
void for_each_half_column(Symmetry symmetry, const TileView<T>& a, const Visit& visit) {
  for (Index j = 0; j < a.tile_cols(); ++j) {
    visit(mirror_of(symmetry, a).tiles(0, j + 1, j, j + 1), 0, j);
    visit(a.from(j, j).column(0), a.corner(j, j).row, j);
  }
}

// Of the trips, those whose `end` lies in the `rows` from `first_row` on. Their other end is their number.
std::vector<RowMove> moves_ending_in(const std::vector<RowMove>& moves, Index RowMove::* end, Index first_row,
                                     Index rows) {
  std::vector<RowMove> chosen;
  Index number = 0;
  for (const RowMove& move : moves) {
    const Index row = move.*end - first_row;
    if (row >= 0 && row < rows) chosen.emplace_back(RowMove{number, number}).*end = row;
    ++number;
  }
  return chosen;
}

}  // namespace

// The full rows that move go to a strip, where their columns are permuted, and from there to their places.
template <Scalar T>
void permute_symmetric(Priority priority, Symmetry symmetry, const Permutation& permutation,
                       const TileView<T>& a) {
  const std::vector<RowMove> moves = moves_of(permutation);
  const Index count = std::ssize(moves);
  if (count == 0) return;
  const Index skipped = a.col_tiling().skipped;
  const TileView<T> strip =
      part(blank_matrix<T>(a.graph(), count, skipped + a.cols, a.tile()), 0, skipped, count, a.cols);
  const auto carry = [&](const std::vector<RowMove>& rows, const TileView<T>& from, const TileView<T>& to) {
    RowExchange(rows, from.row_tiling(), to.row_tiling()).apply(priority, from, to);
  };

  for (Index k = 0; k < a.tile_rows(); ++k)
    geadd(priority, 1, mirror_of(symmetry, a(k, k)), 0, a(k, k), Band::strictly_upper());
  for_each_half_column(symmetry, a, [&](const TileView<T>& half, Index first_row, Index j) {
    carry(moves_ending_in(moves, &RowMove::from, first_row, half.rows), half, strip.column(j));
  });
  permute_rows(permutation, transpose(strip), priority);
  for_each_half_column(symmetry, a, [&](const TileView<T>& half, Index first_row, Index j) {
    carry(moves_ending_in(moves, &RowMove::to, first_row, half.rows), strip.column(j), half);
  });
}
TESSERA_INSTANTIATE(permute_symmetric);

}  // namespace tessera::detail
