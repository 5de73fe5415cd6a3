// What the structured methods start from, and what they return.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <memory>
#include "tessera/matrix.hpp"
#include "tiles/tile.hpp"

namespace tessera::detail {

// With E the first m columns of the identity, and q the row cut:
//
//                    G                         B
//   block_toeplitz   [first block column, E]   [E, (first block row, less its first block)ᵀ]    m = stride
//   sylvester        [e₀, e_q]                 [f, g], padded with zeros                        0 < q < n
//   general          anything                  anything
//
// A Toeplitz matrix is block Toeplitz with m = 1.
enum class Structure : std::uint8_t { block_toeplitz, sylvester, general };

// The n × n matrix T with T − F T Aᵀ = G Bᵀ, in every rank's host memory. F and A shift down by `stride`
// rows. A shift with a cut is the direct sum of two: nothing moves from above the cut to the rows from it on.
template <Scalar T>
struct Displacement {
  Structure structure = Structure::general;
  Index n = 0;
  Index rank = 0;
  Index stride = 1;           // divides n
  Index row_cut = 0;          // of F; 0 for none
  Index col_cut = 0;          // of A; only an inverse has one
  std::vector<T> generators;  // [G B], column-major
  bool hermitian = false;     // known only of a block Toeplitz matrix

  [[nodiscard]] std::span<T> g(Index j) { return {generators.data() + j * n, static_cast<std::size_t>(n)}; }
  [[nodiscard]] std::span<const T> g(Index j) const {
    return {generators.data() + j * n, static_cast<std::size_t>(n)};
  }
  [[nodiscard]] std::span<T> b(Index j) { return g(rank + j); }
  [[nodiscard]] std::span<const T> b(Index j) const { return g(rank + j); }

  // Of a block Toeplitz matrix. The second has zeros for its first block.
  [[nodiscard]] HostArray<const T> block_column() const { return column_major(g(0).data(), n, stride); }
  [[nodiscard]] HostArray<const T> transposed_block_row() const {
    return column_major(b(stride).data(), n, stride);
  }
};

template <Scalar T>
using SharedDisplacement = std::shared_ptr<const Displacement<T>>;

// From this size on, a step takes a whole block by matrix products.
template <Scalar T>
bool has_large_blocks(const Displacement<T>& t) {
  return t.structure == Structure::block_toeplitz && t.stride >= 8;
}

template <Scalar T>
T conjugate_of(T x) {
  if constexpr (is_complex<T>) return std::conj(x);
  return x;
}

// With generators of zeros.
template <Scalar T>
Displacement<T> blank_displacement(Structure structure, Index n, Index rank) {
  return {structure, n, rank, 1, 0, 0, std::vector<T>(static_cast<std::size_t>(2 * n * rank))};
}

// Submits Y = M X, at Y's owner. X and Y are different n × k tiles: each holds whole columns.
template <Scalar T>
using LinearMap = std::function<void(const Tile<T>& x, const Tile<T>& y)>;

// Brings them to every rank's host. Collective.
template <Scalar T>
using InverseGenerators = std::function<SharedDisplacement<T>()>;

enum class Wanted : std::uint8_t { determinant, inverse_too };

template <Scalar T>
struct Elimination {
  LogDet<T> determinant;
  LinearMap<T> inverse;  // if it was wanted, and the determinant is not 0

  // Without pivoting:
  double error = 0;  // of log det, from roundings that gather over the steps
  double drift = 0;  // the relative error that the last pivots and the inverse have gathered, but not log det
  bool one_sign = false;  // of the pivots' real parts
  InverseGenerators<T> inverse_generators{};
};

}  // namespace tessera::detail
