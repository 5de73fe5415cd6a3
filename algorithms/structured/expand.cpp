#include "algorithms/structured/expand.hpp"

#include "codelets/movement/host_transfer.hpp"
#include "codelets/structured/block_convolve.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

// The host supplies one strip of each tile, and the device repeats it.
template <Scalar T>
void expand_block_toeplitz(const Displacement<T>& t, bool reversed, const TileView<T>& a) {
  const Index m = t.stride;
  a.for_each_tile([&](const Tile<T>& tile, Position corner) {
    const Index above = (tile.cols - 1) / m * m;
    const Position first{corner.row - above, reversed ? t.n - corner.col - tile.cols : corner.col};
    const Tile<T> strip = scratch_tile<T>(a.graph(), tile.owner(), above + tile.rows, std::min(m, tile.cols));
    produce_tile<T>(strip, Threads::workers, [t, m, first](HostArray<T> values) {
      for (Index j = 0; j < values.cols; ++j) {
        const Index channel = (first.col + j) % m;
        const Index top = first.row - (first.col + j - channel);  // in the first block column, or above it
        const Index in_the_row = std::clamp<Index>(-top, 0, values.rows);
        for (Index i = 0; i < in_the_row; ++i) {
          const Index along = (m - 1 - top - i) / m * m;
          values(i, j) = along < t.n ? t.b(m + top + i + along).begin()[along + channel] : T{0};
        }
        for (Index i = in_the_row; i < values.rows; ++i) values(i, j) = t.g(channel).begin()[top + i];
      }
    });
    repeat_along_diagonals(strip, m, reversed, tile);
  });
}
TESSERA_INSTANTIATE(expand_block_toeplitz);

}  // namespace tessera::detail
