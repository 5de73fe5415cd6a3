#include "algorithms/structured/circular_displacement.hpp"

#include <algorithm>

#include "algorithms/structured/product.hpp"
#include "codelets/entrywise/add.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// For each held row k, the array's entry at place(k).
template <Scalar T, class Place>
std::vector<T> entries_for_held_rows(const Scattered<T>& a, const Place& place) {
  std::vector<Position> places;
  places.reserve(a.column(0).size());
  for (Index k = a.held().first; k < a.held().end; ++k) places.push_back(place(k));
  return a.at(places);
}

// For a matrix whose diagonals are constant except on entering the given rows or leaving the given columns.
// Only those rows and columns of the displacement are not zero. Entry (i, j) of the matrix is at place(i, j)
// in its generators.
template <Scalar T, class Place>
Scattered<T> from_seams(const Displacement<T>& a, const std::vector<Index>& rows,
                        const std::vector<Index>& columns, const Place& place) {
  const Index n = a.n;
  const auto write_line = [&](std::span<T> line, const auto& entry_at) {
    const std::vector<T> above = entries_for_held_rows(a.generators, [&](Index k) {
      return place((entry_at(k).row == 0 ? n : entry_at(k).row) - 1, entry_at(k).col);
    });
    const std::vector<T> beside = entries_for_held_rows(a.generators, [&](Index k) {
      return place(entry_at(k).row, entry_at(k).col == n - 1 ? 0 : entry_at(k).col + 1);
    });
    for (std::size_t i = 0; i < line.size(); ++i) {
      const bool wraps = entry_at(a.held().first + static_cast<Index>(i)).col == n - 1;
      line[i] = above[i] - (wraps ? -beside[i] : beside[i]);
    }
  };
  const Index rank = std::ssize(rows) + std::ssize(columns);
  Scattered<T> result(a.scattering(), 2 * rank);
  Index term = 0;
  for (const Index i : rows) {
    result.set({i, term, 1});
    write_line(result.column(rank + term++), [i](Index j) { return Position{i, j}; });
  }
  for (const Index j : columns) {
    result.set({j, rank + term, 1});
    write_line(result.column(term), [j](Index i) { return Position{i, j}; });
    for (const Index i : rows) result.set({i, term, 0});
    ++term;
  }
  return result;
}

// Reordered, it is an m × m grid of Toeplitz matrices.
template <Scalar T>
Scattered<T> of_block_toeplitz(const Displacement<T>& a) {
  const Index m = a.stride;
  const Index side = a.n / m;
  std::vector<Index> first_rows;
  std::vector<Index> last_columns;
  for (Index block = 0; block < m; ++block) {
    first_rows.push_back(block * side);
    last_columns.push_back((block + 1) * side - 1);
  }
  return from_seams(a, first_rows, last_columns, [&](Index i, Index j) {
    const Index lag = i % side - j % side;
    return lag >= 0 ? Position{lag * m + i / side, j / side}
                    : Position{-lag * m + j / side, 3 * m + i / side};
  });
}

template <Scalar T>
Scattered<T> of_sylvester(const Displacement<T>& a) {
  return from_seams(a, {0, a.row_cut}, {}, [&](Index i, Index j) {
    return i < a.row_cut ? Position{j - i, 2} : Position{j - (i - a.row_cut), 3};
  });
}

template <Scalar T>
Scattered<T> last_column(const Displacement<T>& a) {
  const RowTiles<T> unit = blank_rows<T>(a.graph(), a.n, 1, a.scattering().height);
  const RowTiles<T> column = blank_rows<T>(a.graph(), a.n, 1, a.scattering().height);
  laset({}, 1, tiles_between(unit, a.n - 1, a.n).front());
  fast_product(a)(unit, column);
  return {a.scattering(), column};
}

// With e the last unit vector: G = [−G₀, Z T e + T e₀, e₀] and B = [Zᵀ B₀, e, Tᵀ e].
template <Scalar T>
Scattered<T> of_general(const Displacement<T>& a) {
  const Index r = a.rank;
  const auto shifted = [](const Scattered<T>& array, Index j, Index down) {
    return entries_for_held_rows(array, [=](Index k) { return Position{k - down, j}; });
  };
  Scattered<T> result(a.scattering(), 2 * (r + 2));
  Displacement<T> transposed = a.clone();
  const std::span<T> edges = result.column(r);
  std::ranges::copy(shifted(last_column(a), 0, 1), edges.begin());
  for (Index j = 0; j < r; ++j) {
    std::ranges::transform(a.g(j), result.column(j).begin(), std::negate{});
    std::ranges::copy(shifted(a.generators, r + j, -1), result.column(r + 2 + j).begin());
    const T top = a.generators.at({{0, r + j}}).front();
    std::ranges::transform(edges, a.g(j), edges.begin(), [&](T sum, T g) { return sum + g * top; });
    std::ranges::swap_ranges(transposed.g(j), transposed.b(j));
  }
  result.set({a.n - 1, 2 * r + 2, 1});
  result.set({0, r + 1, 1});
  const Scattered<T> last_row = last_column(transposed);
  std::ranges::copy(last_row.column(0), result.column(2 * r + 3).begin());
  return result;
}

}  // namespace

template <Scalar T>
Scattered<T> circular_generators(const Displacement<T>& a) {
  if (a.structure == Structure::block_toeplitz) return of_block_toeplitz(a);
  return a.structure == Structure::sylvester ? of_sylvester(a) : of_general(a);
}
TESSERA_INSTANTIATE(circular_generators);

}  // namespace tessera::detail
