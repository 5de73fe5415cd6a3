#include "algorithms/eigen/tridiagonal_eigen.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "algorithms/distributed/permute.hpp"
#include "algorithms/eigen/merge.hpp"
#include "codelets/spectral/bisect.hpp"
#include "codelets/spectral/columns.hpp"
#include "codelets/spectral/heev.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// With its largest entry in [1, 2), and without entries so small that their products could underflow.
template <class R>
struct ScaledTridiagonal {
  ScaledTridiagonal(std::vector<R> diagonal, std::vector<R> subdiagonal)
      : d(std::move(diagonal)), e(std::move(subdiagonal)) {
    constexpr R negligible = std::numeric_limits<R>::epsilon() * std::numeric_limits<R>::epsilon();
    e.resize(d.size());
    R largest = 0;
    for (std::size_t i = 0; i < d.size(); ++i) largest = std::max({largest, std::abs(d[i]), std::abs(e[i])});
    if (largest > 0) exponent = std::ilogb(largest);
    for (std::vector<R>* entries : {&d, &e}) {
      for (R& entry : *entries) {
        entry = std::ldexp(entry, -exponent);
        if (std::abs(entry) < negligible) entry = 0;
      }
    }
  }

  [[nodiscard]] std::vector<R> sorted_and_unscaled(std::vector<double> values) const {
    std::ranges::sort(values);
    std::vector<R> result;
    result.reserve(values.size());
    for (const double value : values) result.push_back(static_cast<R>(std::ldexp(value, exponent)));
    return result;
  }

  std::vector<R> d;
  std::vector<R> e;  // ends with a 0
  int exponent = 0;
};

// Halves meet at the edges of tiles, as long as there are any.
struct BlockTree {
  // Beyond this, merging is faster than the vendor's solver, which takes a leaf for a dense matrix.
  static constexpr Index largest_leaf = 1024;

  struct Split {
    Index first;
    Index middle;
  };
  struct Leaf {
    Index first;
    Index size;
  };
  std::vector<std::vector<Split>> levels;  // from the root down
  std::vector<Leaf> leaves;

  BlockTree(Index n, Index tile) { divide(0, n, tile, 0); }

 private:
  void divide(Index first, Index size, Index tile, std::size_t depth) {
    if (size <= std::min(tile, largest_leaf)) return leaves.push_back({first, size});
    const Index top = size > tile ? ceil_div(size, tile) / 2 * tile : size / 2;
    levels.resize(std::max(levels.size(), depth + 1));
    levels[depth].push_back({first, first + top});
    divide(first, top, tile, depth + 1);
    divide(first + top, size - top, tile, depth + 1);
  }
};

// By their first rows.
template <class R>
using SolvedBlocks = std::map<Index, SolvedBlock<R>>;

template <class R>
SolvedBlocks<R> solve_leaves(const ScaledTridiagonal<R>& t, const BlockTree& tree,
                             const TileView<R>& vectors) {
  std::vector<double> torn(t.d.begin(), t.d.end());
  for (const BlockTree::Leaf leaf : tree.leaves) {
    if (leaf.first == 0) continue;
    const auto below = static_cast<std::size_t>(leaf.first);
    torn[below - 1] -= std::abs(t.e[below - 1]);
    torn[below] -= std::abs(t.e[below - 1]);
  }
  const SharedArray d(std::move(torn));
  const SharedArray e(std::vector<double>(t.e.begin(), t.e.end()));
  HostFuture<double> future(vectors.graph(), vectors.rows);
  for (const auto [first, size] : tree.leaves)
    stev(d.slice(first, size), e.slice(first, size), part(vectors, first, first, size, size)(0, 0), future,
         first);

  // Values that lie apart deflate nothing, which costs most.
  const std::vector<double> values =
      future.get_or([&](Index i) { return static_cast<double>(i * 7919 % vectors.rows); });
  SolvedBlocks<R> blocks;
  for (const auto [first, size] : tree.leaves)
    blocks[first] = {{values.begin() + first, values.begin() + first + size},
                     part(vectors, first, first, size, size)};
  return blocks;
}

template <class R>
SolvedBlock<R> divide_and_conquer(const ScaledTridiagonal<R>& t, Graph& graph, Index tile) {
  const Index n = std::ssize(t.d);
  BlockTree tree(n, tile);
  SolvedBlocks<R> blocks = solve_leaves(t, tree, blank_matrix<R>(graph, n, n, tile));
  for (; !tree.levels.empty(); tree.levels.pop_back()) {
    std::vector<Halves<R>> pairs;
    for (const auto [first, middle] : tree.levels.back()) {
      pairs.push_back({std::move(blocks.at(first)), std::move(blocks.at(middle)),
                       t.e[static_cast<std::size_t>(middle - 1)]});
    }
    for (SolvedBlock<R>& merged : merge_halves(std::move(pairs))) {
      const Index first = merged.vectors.origin.row;
      blocks[first] = std::move(merged);
    }
  }
  return std::move(blocks.at(0));
}

}  // namespace

template <std::floating_point R>
std::vector<R> tridiagonal_values(Graph& graph, const std::vector<R>& d, const std::vector<R>& e,
                                  Index count) {
  const ScaledTridiagonal<R> t(d, e);
  constexpr double least_coupling = 1e-100;
  std::vector<SturmRow> rows;
  double low = 0;  // Gershgorin's bounds
  double high = 0;
  for (std::size_t i = 0; i < d.size(); ++i) {
    const double left = i == 0 ? 0 : t.e[i - 1];
    const double radius = std::abs(left) + std::abs(t.e[i]);
    low = std::min(low, t.d[i] - radius);
    high = std::max(high, t.d[i] + radius);
    rows.push_back({t.d[i], std::max(left * left, least_coupling)});
  }
  // An interval of a power of two on either side of 0 is halved without rounding.
  const double reach = high == low ? 0 : std::ldexp(2.0, std::ilogb(std::max(-low, high)));
  const SturmSearch search{-reach, 2 * reach, std::numeric_limits<R>::digits + 4, std::ssize(d) - count};
  HostFuture<double> values(graph, count);
  locate_eigenvalues(SharedArray(std::move(rows)), search, {&graph, values, 0, count});
  return t.sorted_and_unscaled(values.get());
}
TESSERA_INSTANTIATE_REAL(tridiagonal_values);

template <Scalar T>
std::vector<Real<T>> tridiagonal_vectors(const std::vector<Real<T>>& d, const std::vector<Real<T>>& e,
                                         const TileView<T>& z) {
  if (d.empty()) return {};
  const ScaledTridiagonal<Real<T>> t(d, e);
  const SolvedBlock<Real<T>> whole = divide_and_conquer(t, z.graph(), z.tile());

  permute_rows(ascending_order(whole.values), transpose(whole.vectors));
  for (Index j = 0; j < z.tile_cols(); ++j) {
    for (Index i = 0; i < z.tile_rows(); ++i) copy_real(whole.vectors(i, j), z(i, j));
  }
  return t.sorted_and_unscaled(whole.values);
}
TESSERA_INSTANTIATE(tridiagonal_vectors);

}  // namespace tessera::detail
