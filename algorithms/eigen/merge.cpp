#include "algorithms/eigen/merge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/distributed/permute.hpp"
#include "algorithms/eigen/deflation.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "codelets/spectral/merge.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// In the basis of the halves' vectors, the whole is D + z zᵀ.
struct RankOneProblem {
  Index first;  // of its rows in the whole matrix, and of its slots in a future
  std::vector<double> z;
  Deflation deflation;
  SharedArray<double> poles;

  [[nodiscard]] std::size_t slot(Index group) const { return static_cast<std::size_t>(first + group); }
};

// Of all the problems, each in its own slots.
struct SecularSolutions {
  std::vector<SecularRoot> roots;
  std::vector<double> weights;
  std::vector<double> lengths;
};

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
    download_row(pair.top.vectors, pair.top.vectors.rows - 1);
    download_row(pair.bottom.vectors, 0);
  }
  return rows.get();
}

template <class R>
RankOneProblem pose_problem(const Halves<R>& pair, const std::vector<R>& facing_rows) {
  const Index first = pair.top.vectors.origin.row;
  std::vector<double> d = pair.top.values;
  d.insert(d.end(), pair.bottom.values.begin(), pair.bottom.values.end());
  std::vector<double> z(facing_rows.begin() + first, facing_rows.begin() + first + std::ssize(d));
  const double root = std::sqrt(std::abs(pair.coupling));
  for (std::size_t i = 0; i < z.size(); ++i)
    z[i] *= i < pair.top.values.size() ? root : std::copysign(root, pair.coupling);

  Deflation deflation = deflate(d, z, 2 * double{std::numeric_limits<R>::epsilon()});
  SharedArray poles(deflation.poles);
  return {first, std::move(z), std::move(deflation), std::move(poles)};
}

// Calls fill(problem, table) for a table with a slot for each pole, and waits for all of them.
template <class Value, class Fill>
std::vector<Value> for_each_pole(const std::vector<RankOneProblem>& problems, Graph& graph, Index n,
                                 const Fill& fill) {
  HostFuture<Value> future(graph, n);
  for (const RankOneProblem& problem : problems)
    fill(problem, Table<Value>{&graph, future, problem.first, problem.poles.size()});
  return future.get();
}

SecularSolutions solve_secular_equations(const std::vector<RankOneProblem>& problems, Graph& graph, Index n) {
  SecularSolutions solved;
  solved.roots = for_each_pole<SecularRoot>(problems, graph, n, [](const auto& problem, const auto& table) {
    find_secular_roots(problem.poles, SharedArray(problem.deflation.squares), table);
  });
  if (graph.assumes_typical_values()) {
    for (const RankOneProblem& problem : problems) {
      for (Index group = 0; const double pole : problem.deflation.poles)
        solved.roots[problem.slot(group++)] = {pole, 0};
    }
  }
  const SharedArray roots(solved.roots);
  solved.weights = for_each_pole<double>(problems, graph, n, [&](const auto& problem, const auto& table) {
    recompute_weights(problem.poles, roots.slice(table.first, table.count), table);
  });
  const SharedArray weights(solved.weights);
  solved.lengths = for_each_pole<double>(problems, graph, n, [&](const auto& problem, const auto& table) {
    measure_secular_vectors(problem.poles, weights.slice(table.first, table.count),
                            roots.slice(table.first, table.count), table);
  });
  return solved;
}

// Puts the members of groups first, and moves as few as it can.
Permutation members_first(std::span<const Deflation::Member> members) {
  Permutation order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partition(
      order, [&](Index i) { return members[static_cast<std::size_t>(i)].group != Deflation::no_group; });
  return order;
}

// The new vectors are those of the roots, then the rotated ones, then those that each half passes on
// unchanged.
template <class R>
class MergedBlock {
 public:
  // `mixing` and `vectors` are the block's place in two blank matrices.
  MergedBlock(const RankOneProblem& problem, const SecularSolutions& solved, TileView<R> mixing,
              TileView<R> vectors)
      : problem_(&problem), solved_(&solved), mixing_(std::move(mixing)), result_{{}, std::move(vectors)} {
    for (Index group = 0; group < problem.poles.size(); ++group) {
      const SecularRoot root = solved.roots[problem.slot(group)];
      root_columns_.push_back({root, solved.lengths[problem.slot(group)]});
      result_.values.push_back(root.pole + root.offset);
    }
    std::ranges::copy(problem.deflation.rotated_values, std::back_inserter(result_.values));
    mixed_ = std::ssize(result_.values);
  }

  // Fills the rows that this half has.
  void add_half(const SolvedBlock<R>& half) {
    const TileView<R>& old = half.vectors;
    const Index start = old.origin.row - problem_->first;
    const Permutation order = members_first(
        std::span(problem_->deflation.members).subspan(static_cast<std::size_t>(start), half.values.size()));
    permute_rows(order, transpose(old));

    const Index first_unchanged = std::ssize(result_.values);
    std::vector<MergeRow> rows;
    for (const Index i : order) {
      if (const std::optional<MergeRow> row = describe_row(static_cast<std::size_t>(start + i))) {
        rows.push_back(*row);
      } else {
        result_.values.push_back(half.values[static_cast<std::size_t>(i)]);
      }
    }
    const Index coupled = std::ssize(rows);
    const Index unchanged = old.cols - coupled;
    const TileView<R> target = part(result_.vectors, start, 0, old.rows, result_.vectors.cols);
    const TileView<R> mixing = part(mixing_, start, 0, coupled, mixed_);
    form(SharedArray(std::move(rows)), mixing);
    multiply(1, part(old, 0, 0, old.rows, coupled), mixing, 1, part(target, 0, 0, old.rows, mixed_));
    copy(part(old, 0, coupled, old.rows, unchanged), part(target, 0, first_unchanged, old.rows, unchanged));
  }

  [[nodiscard]] SolvedBlock<R> take() { return std::move(result_); }

 private:
  [[nodiscard]] std::optional<MergeRow> describe_row(std::size_t i) const {
    const Deflation& deflation = problem_->deflation;
    const auto [group, position] = deflation.members[i];
    if (group == Deflation::no_group) return std::nullopt;
    const double z = problem_->z[i];
    const double share = z / std::sqrt(deflation.squares[static_cast<std::size_t>(group)]);
    return MergeRow{position, z, deflation.poles[static_cast<std::size_t>(group)],
                    share * solved_->weights[problem_->slot(group)]};
  }

  void form(const SharedArray<MergeRow>& rows, const TileView<R>& mixing) const {
    const auto form_columns = [&](Index first, const auto& columns) {
      part(mixing, 0, first, mixing.rows, columns.size())
          .for_each_tile([&](const Tile<R>& tile, Position at) {
            form_merge_vectors(rows.slice(at.row, tile.rows), columns.slice(at.col, tile.cols), tile);
          });
    };
    form_columns(0, SharedArray(root_columns_));
    form_columns(std::ssize(root_columns_), SharedArray(problem_->deflation.rotated));
  }

  const RankOneProblem* problem_;
  const SecularSolutions* solved_;
  TileView<R> mixing_;
  SolvedBlock<R> result_;
  std::vector<RootColumn> root_columns_;
  Index mixed_;  // the new vectors that are products
};

}  // namespace

template <std::floating_point R>
std::vector<SolvedBlock<R>> merge_halves(std::vector<Halves<R>> pairs) {
  Graph& graph = pairs.front().top.vectors.graph();
  const TileStore::Shape shape = pairs.front().top.vectors.store->shape();
  const Index n = shape.rows;

  const std::vector<R> facing_rows = load_facing_rows(pairs, graph, n);
  std::vector<RankOneProblem> problems;
  problems.reserve(pairs.size());
  for (const Halves<R>& pair : pairs) problems.push_back(pose_problem(pair, facing_rows));
  const SecularSolutions solved = solve_secular_equations(problems, graph, n);

  const TileView<R> mixing = blank_matrix<R>(graph, n, n, shape.tile);
  const TileView<R> vectors = blank_matrix<R>(graph, n, n, shape.tile);
  std::vector<SolvedBlock<R>> merged;
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    const Index first = problems[p].first;
    const Index size = std::ssize(problems[p].z);
    MergedBlock<R> block(problems[p], solved, part(mixing, first, first, size, size),
                         part(vectors, first, first, size, size));
    block.add_half(pairs[p].top);
    block.add_half(pairs[p].bottom);
    merged.push_back(block.take());
  }
  return merged;
}
TESSERA_INSTANTIATE_REAL(merge_halves);

}  // namespace tessera::detail
