// What the structured methods start from, and what they return.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "algorithms/structured/scattered.hpp"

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

// Of the n × n matrix T with T − F T Aᵀ = G Bᵀ. F and A shift down by `stride` rows. A shift with a cut is
// the direct sum of two: nothing moves from above the cut to the rows from it on.
struct DisplacementShape {
  Structure structure = Structure::general;
  Index n = 0;
  Index rank = 0;
  Index stride = 1;   // divides n
  Index row_cut = 0;  // of F; 0 for none
  Index col_cut = 0;  // of A; only an inverse has one
};

// Copies refer to the same generators.
template <Scalar T>
struct Displacement : DisplacementShape {
  Scattered<T> generators;  // [G B]
  bool hermitian = false;   // known only of a block Toeplitz matrix

  [[nodiscard]] Graph& graph() const { return *scattering().graph; }
  [[nodiscard]] const Scattering& scattering() const { return generators.scattering(); }
  [[nodiscard]] RowRange held() const { return generators.held(); }

  // The held rows of a column.
  [[nodiscard]] std::span<T> g(Index j) { return generators.column(j); }
  [[nodiscard]] std::span<const T> g(Index j) const { return generators.column(j); }
  [[nodiscard]] std::span<T> b(Index j) { return g(rank + j); }
  [[nodiscard]] std::span<const T> b(Index j) const { return g(rank + j); }

  [[nodiscard]] Displacement clone() const { return {*this, generators.clone(), hermitian}; }
  [[nodiscard]] Displacement gathered() const { return {*this, generators.gathered(), hermitian}; }
};

// With generators of zeros.
template <Scalar T>
Displacement<T> blank_displacement(Graph& graph, const DisplacementShape& shape) {
  return {shape, {Scattering::of(graph, shape.n, 2 * shape.rank, shape.stride), 2 * shape.rank}};
}

// A step then takes a whole block, by matrix products.
template <Scalar T>
bool has_large_blocks(const Displacement<T>& t) {
  return t.structure == Structure::block_toeplitz && t.stride >= t.graph().tuning().least_large_block;
}

template <Scalar T>
T conjugate_of(T x) {
  if constexpr (is_complex<T>) return std::conj(x);
  return x;
}

// Brings them to the hosts. Waits.
template <Scalar T>
using InverseGenerators = std::function<Displacement<T>()>;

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
  std::optional<std::complex<double>> log_of_last_pivot{};  // as log det has it; a real one lacks its sign
};

}  // namespace tessera::detail
