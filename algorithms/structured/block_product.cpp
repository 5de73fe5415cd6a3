#include "algorithms/structured/block_product.hpp"

#include "algorithms/distributed/reduction.hpp"
#include "codelets/structured/block_convolve.hpp"
#include "tiles/instantiate.hpp"
#include "tiles/tile_store.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void add_product(double sign, Op op, const RowTiles<T>& h, Index count, const Tile<T>& x, const Tile<T>& y) {
  PartialSums<T> sums(y);
  for (const auto& [first, rows] : h)
    add_block_convolution(sign, op, rows, first, count, x, sums.at(rows.owner()));
  sums.add_to_target({});
}

// For vectors that are whole.
template <Scalar T>
void multiply_by_terms(Index m, const std::vector<TriangularProduct<T>>& terms, const Tile<T>& x,
                       const Tile<T>& y) {
  const Tile<T> given = blocks_side_by_side(x, m);
  TileList<T> results;
  for (const auto& [left, right, sign] : terms) {
    const Tile<T> product = right.empty() ? given : scratch_like(given, y.owner());
    if (!right.empty()) add_product(left.empty() ? sign : 1, Op::adjoint, right, x.cols, given, product);
    results.push_back(left.empty() ? product : scratch_like(given, y.owner()));
    if (!left.empty()) add_product(sign, Op::none, left, x.cols, product, results.back());
  }
  reduce_to_first({}, results);
  stack_blocks(results.front(), y);
}

}  // namespace

template <Scalar T>
LinearMap<T> sum_of_products(Index m, std::vector<TriangularProduct<T>> terms) {
  return [m, terms = std::move(terms)](const RowTiles<T>& x, const RowTiles<T>& y) {
    constexpr Index most_entries = Index{1} << 22;
    Graph& graph = x.front().rows.graph();
    const Index n = x.back().end();
    const Index batch =
        std::clamp<Index>(most_entries / n, 1, ceil_div(width_of(x), graph.machine().devices));
    for (Index j = 0; j < width_of(x); j += batch) {
      const Index count = std::min(batch, width_of(x) - j);
      const RowTiles<T> result = blank_rows<T>(graph, n, count, n, j / batch);
      multiply_by_terms(m, terms, rows_at(result[0].rows.owner(), columns_in(x, j, count), 0, n),
                        result[0].rows);
      copy_rows(result, columns_in(y, j, count));
    }
  };
}
TESSERA_INSTANTIATE(sum_of_products);

template <Scalar T>
LinearMap<T> product_by_blocks(const Displacement<T>& t) {
  const Index m = t.stride;
  const auto loaded = [&](Index first_col, bool conjugated) {
    RowTiles<T> tiles =
        blank_rows<T>(t.graph(), t.n, m, ceil_div(t.n / m, 2 * t.graph().machine().devices) * m);
    for (const auto& [first, rows] : tiles)
      t.generators.load({first, first_col}, conjugated ? conjugate(rows) : rows);
    return tiles;
  };
  const RowTiles<T> below = loaded(0, false);
  RowTiles<T> above = t.hermitian ? below : loaded(3 * m, true);
  if (t.hermitian) {  // the diagonal block counts once
    auto& [first, rows] = above.front();
    first = m;
    rows = part(rows, m, 0, rows.rows - m, m);
  }
  return sum_of_products<T>(m, {{below, {}}, {{}, above}});
}
TESSERA_INSTANTIATE(product_by_blocks);

}  // namespace tessera::detail
