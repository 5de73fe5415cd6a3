#include "algorithms/eigen/merge.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "algorithms/distributed/trailing_update.hpp"
#include "algorithms/eigen/eigenpairs.hpp"
#include "algorithms/eigen/secular_problem.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "codelets/spectral/merge.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The rows of the halves' vectors that touch the coupling.
template <class R>
std::vector<R> load_facing_rows(const std::vector<Halves<R>>& pairs, Graph& graph, Index n) {
  HostFuture<R> rows(graph, n);
  const auto download_row = [&](const TileView<R>& vectors, Index i) {
    part(vectors, i, 0, 1, vectors.cols).for_each_tile([&](const Tile<R>& tile, Position corner) {
      download_tile(tile, rows, vectors.origin.col + corner.col);
    });
  };
  for (const Halves<R>& pair : pairs) {
    download_row(pair.top.sides[0], pair.top.sides[0].rows - 1);
    download_row(pair.bottom.sides[0], 0);
  }
  return rows.get();
}

template <class R>
SecularProblem pose_problem(Condensed form, const Halves<R>& pair, const std::vector<R>& facing_rows) {
  const auto first = facing_rows.begin() + pair.top.sides[0].origin.row;
  std::vector<double> d = pair.top.values;
  d.insert(d.end(), pair.bottom.values.begin(), pair.bottom.values.end());
  std::vector<double> z(first, first + std::ssize(d));
  for (std::size_t i = 0; i < z.size(); ++i)
    z[i] *= i < pair.top.values.size() ? pair.coupling.above : pair.coupling.below;
  return {form, std::move(d), std::move(z), std::ssize(pair.top.values), std::numeric_limits<R>::epsilon()};
}

// C = A M + C, where each tile of M is formed just before its products, and goes after them.
template <class R>
void multiply_by_mixing(const TileView<R>& a, const SharedArray<MergeRow>& rows,
                        const SharedArray<MergeColumn>& columns, const TileView<R>& c) {
  for (Index k = 0; k < a.tile_cols(); ++k) {
    const SharedArray<MergeRow> own = rows.slice(a.corner(0, k).col, a.col_tiling().size(k));
    const TrailingUpdate<R> update(always({k}), a.column(k).tile_list(), c, general_product<R>(1));
    update.apply(c, [&](Index j) {
      const Index cols = c.col_tiling().size(j);
      const Tile<R> tile = scratch_tile<R>(c.graph(), c.owner(k % c.tile_rows(), j), own.size(), cols);
      fill_at_owner(tile,
                    [&] { form_merge_vectors({k}, own, columns.slice(c.corner(0, j).col, cols), tile); });
      return tile;
    });
    a.column(k).release_remote_copies();
  }
}

// The vectors that are kept: the combined ones, and then those that each half passes on as they are.
template <class R>
class MergedBlock {
 public:
  MergedBlock(const SecularProblem& problem, const Wanted& wanted) : problem_(&problem) {
    const std::vector<NewVector> all = problem.new_vectors();
    for (const NewVector& vector : all) result_.values.push_back(vector.value);
    const std::vector<bool> is_wanted = wanted ? wanted(result_.values) : std::vector(all.size(), true);
    result_.values.clear();
    passed_on_.resize(all.size());
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (!is_wanted[k]) continue;
      ++count_;
      if (all[k].old != NewVector::combined) {
        passed_on_[static_cast<std::size_t>(all[k].old)] = true;
        continue;
      }
      result_.values.push_back(all[k].value);
      for (std::size_t side = 0; side < columns_.size(); ++side)
        columns_.at(side).push_back(all[k].columns.at(side));
    }
  }

  [[nodiscard]] Index count() const { return count_; }

  // `targets` are the block's place in blank matrices.
  [[nodiscard]] SolvedBlock<R> form(const Halves<R>& pair, std::vector<TileView<R>> targets) && {
    result_.sides = std::move(targets);
    add_half(pair.top, 0);
    add_half(pair.bottom, std::ssize(pair.top.values));
    return std::move(result_);
  }

 private:
  // Fills the rows that this half has.
  void add_half(const SolvedBlock<R>& half, Index start) {
    // Those that are combined, then those that are passed on. Partitions move as few as they can.
    Permutation order(half.values.size());
    std::iota(order.begin(), order.end(), 0);
    const auto others =
        std::ranges::partition(order, [&](Index i) { return problem_->is_combined(start + i); });
    const auto dropped = std::ranges::partition(
        others, [&](Index i) { return passed_on_[static_cast<std::size_t>(start + i)]; });
    const Index combined = others.begin() - order.begin();
    const Index unchanged = dropped.begin() - others.begin();

    for (std::size_t side = 0; side < half.sides.size(); ++side) {
      const TileView<R>& old = half.sides[side];
      const TileView<R> target = part(result_.sides[side], start, 0, old.rows, count_);
      permute_columns(order, old);
      std::vector<MergeRow> rows;
      std::transform(order.begin(), others.begin(), std::back_inserter(rows),
                     [&](Index i) { return problem_->row(start + i, side == 1); });
      const SharedArray columns(columns_.at(side));
      multiply_by_mixing(part(old, 0, 0, old.rows, combined), SharedArray(std::move(rows)), columns,
                         part(target, 0, 0, old.rows, columns.size()));
      copy(part(old, 0, combined, old.rows, unchanged),
           part(target, 0, std::ssize(result_.values), old.rows, unchanged));
    }
    std::transform(others.begin(), dropped.begin(), std::back_inserter(result_.values),
                   [&](Index i) { return half.values[static_cast<std::size_t>(i)]; });
  }

  const SecularProblem* problem_;
  SolvedBlock<R> result_;
  Index count_ = 0;
  std::array<std::vector<MergeColumn>, 2> columns_;  // of each side
  std::vector<bool> passed_on_;                      // of each old vector
};

}  // namespace

template <std::floating_point R>
std::vector<SolvedBlock<R>> merge_halves(Condensed form, std::vector<Halves<R>> pairs, const Wanted& wanted) {
  Graph& graph = pairs.front().top.sides[0].graph();
  const TileStore::Shape shape = pairs.front().top.sides[0].store->shape();

  const std::vector<R> facing_rows = load_facing_rows(pairs, graph, shape.rows);
  std::vector<SecularProblem> problems;
  problems.reserve(pairs.size());
  for (const Halves<R>& pair : pairs) problems.push_back(pose_problem(form, pair, facing_rows));
  SecularProblem::solve(graph, problems);

  std::vector<TileView<R>> sides;
  std::vector<SolvedBlock<R>> merged;
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    MergedBlock<R> block(problems[p], wanted);
    const Index first = pairs[p].top.sides[0].origin.row;
    const Index size = std::ssize(pairs[p].top.values) + std::ssize(pairs[p].bottom.values);
    while (sides.size() < pairs[p].top.sides.size())
      sides.push_back(blank_matrix<R>(graph, shape.rows, wanted ? block.count() : shape.rows, shape.tile));
    std::vector<TileView<R>> targets;
    targets.reserve(sides.size());
    for (const TileView<R>& side : sides) targets.push_back(part(side, first, first, size, block.count()));
    merged.push_back(std::move(block).form(pairs[p], std::move(targets)));
  }
  return merged;
}
TESSERA_INSTANTIATE_REAL(merge_halves);

}  // namespace tessera::detail
