// The reflectors of one panel, multiplied out as H = I − V T Vᴴ.
// Complex views here are plain or adjoint, since BLAS cannot conjugate without transposing.
#pragma once

#include <cstdint>
#include <vector>

#include "tiles/tile_view.hpp"

namespace tessera::detail {

template <class T>
using TileColumn = std::vector<Tile<T>>;

template <Scalar T>
struct BlockReflector {
  TileColumn<T> v;  // one for each tile of the panel, with ones and zeros written out; blank ones stay blank
  Tile<T> t;

  void release_remote_copies() const {
    for (const Tile<T>& tile : v) tile.graph().replicas().release(*tile.data);
    t.graph().replicas().release(*t.data);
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
void reflect(Priority priority, Op op, const BlockReflector<T>& h, const TileView<T>& c,
             Sums sums = Sums::fast);

// Xᴴ Y in a new tile, which is blank if all terms are. Each rank sums over its own tiles of Y first.
template <Scalar T>
Tile<T> inner_product(Priority priority, const TileColumn<T>& x, const TileColumn<T>& y,
                      Sums sums = Sums::fast);

// The positions of tiles that one worker should take together, in the order of their first tiles. They share
// a rank, and on CPUs a long column makes several groups.
template <Scalar T>
std::vector<std::vector<std::size_t>> local_groups(const TileColumn<T>& column);

}  // namespace tessera::detail
