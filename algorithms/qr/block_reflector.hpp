// The reflectors of one panel, multiplied out as H = I − V T Vᴴ.
// Complex views here are plain or adjoint, since BLAS cannot conjugate without transposing.
#pragma once

#include <cstdint>
#include <vector>

#include "algorithms/distributed/trailing_update.hpp"

namespace tessera::detail {

template <Scalar T>
struct BlockReflector {
  TileList<T> v;  // one for each tile of the panel, with ones and zeros written out; blank ones stay blank
  Tile<T> t;

  void release_remote_copies() const {
    for (const Tile<T>& tile : v) tile.release_remote_copies();
    t.release_remote_copies();
  }
};

// Whether what shares a panel's tiles will be written while its reflector is in use.
enum class Neighbours : std::uint8_t { constant, changing };

// For a factorized panel and its T. Below the triangle, V refers to the panel's own tiles where it can.
template <Scalar T>
BlockReflector<T> block_reflector(Priority priority, const TileView<T>& panel, const Tile<T>& t,
                                  Neighbours neighbours);

// How Vᴴ C is summed. On a GPU, short runs are slower, but keep Q orthogonal to LAPACK's standard even for a
// matrix like min(i, j), whose reflectors are nearly constant.
enum class Sums : std::uint8_t { fast, in_runs };

// C = op(H) C, where C's rows are tiled like the panel's. For C op(H), pass the adjoints of both.
template <Scalar T>
void reflect(const Due& due, Op op, const BlockReflector<T>& h, const TileView<T>& c, Sums sums = Sums::fast);

// Cuts a rank's share of a column into the runs that one worker should take together.
template <class Item>
std::vector<std::vector<Item>> runs_for_workers(const Graph& graph, const std::vector<Item>& share) {
  const auto length = static_cast<std::size_t>(graph.tuning().tiles_in_a_sum);
  std::vector<std::vector<Item>> runs(std::max<std::size_t>(share.size() / length, 1));
  for (std::size_t i = 0; i < share.size(); ++i) runs[i * runs.size() / share.size()].push_back(share[i]);
  return runs;
}

}  // namespace tessera::detail
