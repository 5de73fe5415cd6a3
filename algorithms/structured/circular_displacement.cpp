#include "algorithms/structured/circular_displacement.hpp"

#include <algorithm>

#include "algorithms/structured/product.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// For a matrix whose diagonals are constant except on entering the given rows or leaving the given columns.
// Only those rows and columns of the displacement are not zero.
template <Scalar T, class EntryOf>
CircularDisplacement<T> from_seams(Index n, const std::vector<Index>& rows, const std::vector<Index>& columns,
                                   const EntryOf& entry) {
  const auto displaced = [&](Index i, Index j) {
    return entry(i == 0 ? n - 1 : i - 1, j) - (j == n - 1 ? -entry(i, 0) : entry(i, j + 1));
  };
  const Index rank = std::ssize(rows) + std::ssize(columns);
  Displacement<T> result = blank_displacement<T>(Structure::general, n, rank);
  Index term = 0;
  for (const Index i : rows) {
    result.g(term).data()[i] = 1;
    for (Index j = 0; T & value : result.b(term++)) value = displaced(i, j++);
  }
  for (const Index j : columns) {
    result.b(term).data()[j] = 1;
    for (Index i = 0; T & value : result.g(term)) value = displaced(i++, j);
    for (const Index i : rows) result.g(term).data()[i] = 0;
    ++term;
  }
  return {rank, 1, std::move(result.generators)};
}

// Reordered, it is an m × m grid of Toeplitz matrices.
template <Scalar T>
CircularDisplacement<T> of_block_toeplitz(const Displacement<T>& a) {
  const Index m = a.stride;
  const Index side = a.n / m;
  std::vector<Index> first_rows;
  std::vector<Index> last_columns;
  for (Index block = 0; block < m; ++block) {
    first_rows.push_back(block * side);
    last_columns.push_back((block + 1) * side - 1);
  }
  CircularDisplacement<T> result = from_seams<T>(a.n, first_rows, last_columns, [&](Index i, Index j) {
    const Index lag = i % side - j % side;
    return lag >= 0 ? a.g(j / side).data()[lag * m + i / side]
                    : a.b(m + i / side).data()[-lag * m + j / side];
  });
  result.interleaved = m;
  return result;
}

template <Scalar T>
CircularDisplacement<T> of_sylvester(const Displacement<T>& a) {
  return from_seams<T>(a.n, {0, a.row_cut}, {}, [&](Index i, Index j) {
    const Index shift = i < a.row_cut ? i : i - a.row_cut;
    return j < shift ? T{0} : a.b(i < a.row_cut ? 0 : 1).data()[j - shift];
  });
}

template <Scalar T>
std::vector<T> last_column(Graph& graph, Displacement<T> a) {
  const Tile<T> unit = scratch_tile<T>(graph, {}, a.n, 1);
  const Tile<T> column = scratch_tile<T>(graph, {}, a.n, 1);
  HostFuture<T> future(graph, a.n);
  change_tile<T>(unit, [](HostArray<T> values) { values(values.rows - 1, 0) = 1; });
  fast_product(graph, std::move(a))(unit, column);
  download_tile(column, future, 0);
  return future.get();
}

// With e the last unit vector: G = [−G₀, Z T e + T e₀, e₀] and B = [Zᵀ B₀, e, Tᵀ e].
template <Scalar T>
CircularDisplacement<T> of_general(Graph& graph, const Displacement<T>& a) {
  const Index r = a.rank;
  Displacement<T> result = blank_displacement<T>(Structure::general, a.n, r + 2);
  const std::span<T> edges = result.g(r);
  std::copy_n(last_column(graph, a).begin(), a.n - 1, edges.begin() + 1);
  for (Index j = 0; j < r; ++j) {
    std::ranges::transform(a.g(j), result.g(j).begin(), std::negate{});
    std::ranges::copy(a.b(j).subspan(1), result.b(j).begin());
    std::ranges::transform(edges, a.g(j), edges.begin(),
                           [&](T sum, T g) { return sum + g * a.b(j).front(); });
  }
  result.b(r).back() = 1;

  Displacement<T> transposed = a;
  std::ranges::rotate(transposed.generators, transposed.generators.begin() + r * a.n);
  result.g(r + 1).front() = 1;
  std::ranges::copy(last_column(graph, std::move(transposed)), result.b(r + 1).begin());
  return {r + 2, 1, std::move(result.generators)};
}

}  // namespace

template <Scalar T>
CircularDisplacement<T> circular_displacement(Graph& graph, const Displacement<T>& a) {
  if (a.structure == Structure::block_toeplitz) return of_block_toeplitz(a);
  return a.structure == Structure::sylvester ? of_sylvester(a) : of_general(graph, a);
}
TESSERA_INSTANTIATE(circular_displacement);

}  // namespace tessera::detail
