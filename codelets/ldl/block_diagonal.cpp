#include "codelets/ldl/block_diagonal.hpp"

#include "codelets/movement/packed.hpp"
#include "codelets/movement/panel.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
UpdateFactors<T> update_factors(Priority priority, Symmetry symmetry, const std::vector<Tile<T>>& l,
                                const SharedArray<PivotColumn<T>>& d) {
  // Delayed columns make the first tile the narrow one.
  const auto new_tile = [&] { return scratch_tile<T>(l[0].graph(), l.back().owner(), l[0].rows, d.size()); };
  UpdateFactors<T> factors{new_tile(), new_tile()};
  std::vector<Tile<T>> packed;
  packed.reserve(l.size());
  for (const Tile<T>& piece : l) packed.push_back(packed_for(factors.l.owner(), piece, priority));
  submit(
      {"multiply by D", priority},
      [=](auto& worker, const auto& pieces, auto joined, auto product) {
        Index column = 0;
        for (const Input<T>& piece : pieces) {
          copy_block(worker, piece, part(joined, 0, column, piece.rows, piece.cols));
          column += piece.cols;
        }
        for_each_entry(worker, product, Band::all(),
                       MultiplyByPivots<T>{symmetry, d.on(worker), Input<T>(joined), product});
      },
      read(packed), write(factors.l), write(factors.ld));
  return factors;
}
TESSERA_INSTANTIATE(update_factors);

template <Scalar T>
void divide_by_pivots(Symmetry symmetry, const SharedArray<PivotColumn<T>>& d,
                      const std::vector<Tile<T>>& b) {
  submit(
      {"divide by D"},
      [=](auto& worker, const auto& blocks) {
        with_stacked(worker, blocks, [&](Block<T> whole) {
          const Block<T> mirrored = mirror_of(symmetry, whole);
          for_each_entry(worker, mirrored, Band::all(), DivideByPivots<T>{symmetry, d.on(worker), mirrored});
        });
      },
      update(b));
}
TESSERA_INSTANTIATE(divide_by_pivots);

}  // namespace tessera::detail
