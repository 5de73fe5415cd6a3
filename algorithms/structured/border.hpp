// How the Schur algorithm inverts. The Schur complement of T in [T I; −I 0] is T⁻¹, so eliminating T turns
// the generators' rows for the border into generators of the inverse.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "algorithms/structured/displacement.hpp"
#include "tessera/matrix.hpp"

namespace tessera::detail {

// The border's rows [X Y] need X Bᵀ = −(I − A Aᵀ), G Yᵀ = I − F Fᵀ and X Yᵀ = 0. Those two matrices have
// ones where the shifts bring in zeros, so G and B must have the unit vectors of those rows as columns.
template <Scalar T>
struct Border {
  std::optional<Displacement<T>> widened;  // the same T, if unit vectors had to be added
  std::vector<Entry<T>> entries;           // of [X Y]; all others are 0
};

// With columns of zeros added to G and to B.
template <Scalar T>
Displacement<T> with_rank(const Displacement<T>& t, Index rank) {
  Displacement<T> wide{{.n = t.n, .rank = rank, .row_cut = t.row_cut}, {t.scattering(), 2 * rank}};
  for (Index j = 0; j < t.rank; ++j) {
    std::ranges::copy(t.g(j), wide.g(j).begin());
    std::ranges::copy(t.b(j), wide.b(j).begin());
  }
  return wide;
}

template <Scalar T>
Border<T> border_of(const Displacement<T>& t) {
  if (t.structure == Structure::block_toeplitz) {
    Border<T> border;
    for (Index i = 0; i < t.stride; ++i)
      border.entries.insert(border.entries.end(), {{i, i, -1}, {i, t.rank + t.stride + i, 1}});
    return border;
  }
  const bool is_sylvester = t.structure == Structure::sylvester;
  const Index rank = t.rank + (is_sylvester ? 1 : 2);
  Displacement<T> wide = with_rank(t, rank);
  wide.generators.set({0, rank + t.rank, 1});
  if (is_sylvester) return {std::move(wide), {{0, t.rank, -1}, {0, rank, 1}, {t.row_cut, rank + 1, 1}}};
  wide.generators.set({0, t.rank + 1, 1});
  return {std::move(wide), {{0, t.rank, -1}, {0, rank + t.rank + 1, 1}}};
}

}  // namespace tessera::detail
