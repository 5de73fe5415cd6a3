#include "algorithms/eigen/divide_and_conquer.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "algorithms/eigen/merge.hpp"
#include "algorithms/eigen/scaled_diagonals.hpp"
#include "codelets/spectral/leaves.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Halves meet at the edges of tiles, as long as there are any.
struct BlockTree {
  struct Split {
    Index first;
    Index middle;
  };
  std::vector<std::vector<Split>> levels;  // from the root down
  std::vector<IndexRange> leaves;

  BlockTree(Index n, Index tile, Index largest_leaf)
      : tile_(tile), largest_leaf_(std::min(tile, largest_leaf)) {
    divide(0, n, 0);
  }

 private:
  void divide(Index first, Index size, std::size_t depth) {
    if (size <= largest_leaf_) return leaves.push_back({first, size});
    const Index top = size > tile_ ? ceil_div(size, tile_) / 2 * tile_ : size / 2;
    levels.resize(std::max(levels.size(), depth + 1));
    levels[depth].push_back({first, first + top});
    divide(first, top, depth + 1);
    divide(first + top, size - top, depth + 1);
  }

  Index tile_;
  Index largest_leaf_;
};

template <class R>
class DivideAndConquer {
 public:
  DivideAndConquer(Condensed form, Graph& graph, Index tile, const std::vector<R>& d, const std::vector<R>& e)
      : form_(form),
        graph_(&graph),
        n_(std::ssize(d)),
        tile_(tile),
        matrix_(d, e),
        tree_(n_, tile, graph.tuning().largest_leaf) {}

  // Returns the chosen vectors, in the order of their values.
  std::vector<TileView<R>> solve(const Choose<R>& choose) {
    solve_leaves();
    const bool is_one_leaf = tree_.levels.empty();
    const Wanted wanted = [&](const std::vector<double>& found) { return choose_among(found, choose); };
    for (; !tree_.levels.empty(); tree_.levels.pop_back())
      merge_level(tree_.levels.size() == 1 ? wanted : Wanted{});

    SolvedBlock<R>& whole = blocks_.at(0);
    if (is_one_leaf) choose_among(whole.values, choose);
    const Permutation order = final_order(whole.values);
    for (TileView<R>& side : whole.sides) {
      permute_columns(order, side);
      if (is_one_leaf) side = columns_in(chosen_, side);
    }
    return std::move(whole.sides);
  }

  [[nodiscard]] const std::vector<R>& values() const { return values_; }
  [[nodiscard]] Index first_chosen() const { return chosen_.first; }

 private:
  [[nodiscard]] bool is_bidiagonal() const { return form_ == Condensed::bidiagonal; }

  [[nodiscard]] Permutation final_order(std::vector<double> values) const {
    for (double& value : values) value = is_bidiagonal() ? -value : value;
    return ascending_order(values);
  }

  std::vector<bool> choose_among(const std::vector<double>& found, const Choose<R>& choose) {
    const Permutation order = final_order(found);
    values_ = matrix_.unscaled(permuted(order, found));
    chosen_ = choose(values_);
    std::vector<bool> is_wanted(found.size());
    for (Index k = chosen_.first; k < chosen_.first + chosen_.count; ++k)
      is_wanted[static_cast<std::size_t>(order[static_cast<std::size_t>(k)])] = true;
    return is_wanted;
  }

  // What is taken out above this row, to tear the matrix in two.
  [[nodiscard]] Coupling coupling_at(Index middle) const {
    const auto above = static_cast<std::size_t>(middle - 1);
    if (is_bidiagonal()) return {matrix_.d[above], matrix_.e[above]};
    const double root = std::sqrt(std::abs(matrix_.e[above]));
    return {root, std::copysign(root, matrix_.e[above])};
  }

  [[nodiscard]] std::vector<double> torn_diagonal() const {
    std::vector<double> d = matrix_.d;
    for (const IndexRange leaf : std::span(tree_.leaves).subspan(1)) {
      const auto below = static_cast<std::size_t>(leaf.first);
      for (const std::size_t i : {below - 1, below})
        d[i] -= is_bidiagonal() ? 0 : std::abs(matrix_.e[below - 1]);
    }
    return d;
  }

  void solve_leaves() {
    const SharedArray d(torn_diagonal());
    const SharedArray e(matrix_.e);
    std::vector<TileView<R>> sides{blank_matrix<R>(*graph_, n_, n_, tile_)};
    if (is_bidiagonal()) sides.push_back(blank_like<R>(sides[0]));
    HostFuture<double> future(*graph_, n_);
    for (const auto [first, size] : tree_.leaves) {
      std::vector<TileView<R>>& own = blocks_[first].sides;
      for (const TileView<R>& side : sides) own.push_back(part(side, first, first, size, size));
      if (is_bidiagonal()) {
        solve_bidiagonal_leaf(d.slice(first, first + size < n_ ? size - 1 : size), e.slice(first, size),
                              own[1](0, 0), own[0](0, 0), future.slots(first, size));
      } else {
        solve_tridiagonal_leaf(d.slice(first, size), e.slice(first, size), own[0](0, 0),
                               future.slots(first, size));
      }
    }
    // Values that lie apart deflate nothing, which costs most.
    const std::vector<double> values =
        future.get_or([&](Index i) { return static_cast<double>(i * 7919 % n_); });
    for (const auto [first, size] : tree_.leaves)
      blocks_[first].values.assign(values.begin() + first, values.begin() + first + size);
  }

  void merge_level(const Wanted& wanted) {
    std::vector<Halves<R>> pairs;
    for (const auto [first, middle] : tree_.levels.back())
      pairs.push_back({std::move(blocks_.at(first)), std::move(blocks_.at(middle)), coupling_at(middle)});
    std::vector<SolvedBlock<R>> merged = merge_halves(form_, std::move(pairs), wanted);
    for (std::size_t k = 0; k < merged.size(); ++k)
      blocks_[tree_.levels.back()[k].first] = std::move(merged[k]);
  }

  Condensed form_;
  Graph* graph_;
  Index n_;
  Index tile_;
  ScaledDiagonals<R> matrix_;
  BlockTree tree_;
  std::map<Index, SolvedBlock<R>> blocks_;  // by their first rows
  std::vector<R> values_;
  IndexRange chosen_{};
};

}  // namespace

template <std::floating_point R>
Eigenpairs<R> tridiagonal_vectors(Graph& graph, Index tile, const std::vector<R>& d, const std::vector<R>& e,
                                  const Choose<R>& choose) {
  if (d.empty()) return {{}, 0, blank_matrix<R>(graph, 0, 0, tile)};
  DivideAndConquer<R> problem(Condensed::tridiagonal, graph, tile, d, e);
  const std::vector<TileView<R>> sides = problem.solve(choose);
  return {problem.values(), problem.first_chosen(), sides[0]};
}
TESSERA_INSTANTIATE_REAL(tridiagonal_vectors);

template <std::floating_point R>
SingularTriplets<R> bidiagonal_vectors(Graph& graph, Index tile, const std::vector<R>& d,
                                       const std::vector<R>& e, Index count) {
  DivideAndConquer<R> problem(Condensed::bidiagonal, graph, tile, d, e);
  const std::vector<TileView<R>> sides =
      problem.solve([=](const auto& /*values*/) { return IndexRange{0, count}; });
  return {problem.values(), sides[1], sides[0]};
}
TESSERA_INSTANTIATE_REAL(bidiagonal_vectors);

}  // namespace tessera::detail
