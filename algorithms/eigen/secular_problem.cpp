#include "algorithms/eigen/secular_problem.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "codelets/spectral/merge.hpp"

namespace tessera::detail {
namespace {

// The row that z replaces needs a weight, but one that is nothing beside the matrix will do.
constexpr double least_weight = 5e-32;

Deflation deflate_either(Condensed form, const std::vector<double>& d, std::vector<double>& z, Index top,
                         double tolerance) {
  if (form == Condensed::tridiagonal) return deflate(d, z, tolerance);
  const auto missing = static_cast<std::size_t>(std::min_element(d.begin(), d.begin() + top) - d.begin());
  if (std::abs(z[missing]) < least_weight) z[missing] = least_weight;
  return deflate(d, z, tolerance, missing);
}

std::vector<double> poles_of(Condensed form, std::vector<double> values) {
  for (double& value : values) value = form == Condensed::bidiagonal ? value * value : value;
  return values;
}

// Calls fill(problem, table) for a table with count(problem) slots, and returns what each has got.
template <class Value, class Count, class Fill>
std::vector<std::vector<Value>> tabulate_each(Graph& graph, const std::vector<SecularProblem>& problems,
                                              const Count& count, const Fill& fill) {
  std::vector<Index> starts{0};
  for (const SecularProblem& problem : problems) starts.push_back(starts.back() + count(problem));
  HostFuture<Value> future(graph, starts.back());
  for (std::size_t p = 0; p < problems.size(); ++p)
    fill(problems[p], Table<Value>{&graph, future, starts[p], starts[p + 1] - starts[p]});
  const std::vector<Value> all = future.get();
  std::vector<std::vector<Value>> tables;
  tables.reserve(problems.size());
  for (std::size_t p = 0; p < problems.size(); ++p)
    tables.emplace_back(all.begin() + starts[p], all.begin() + starts[p + 1]);
  return tables;
}

}  // namespace

SecularProblem::SecularProblem(Condensed form, std::vector<double> d, std::vector<double> z, Index top,
                               double epsilon)
    : form_(form),
      d_(std::move(d)),
      z_(std::move(z)),
      deflation_(deflate_either(form, d_, z_, top, 2 * epsilon)),
      poles_(poles_of(form, deflation_.poles)) {}

void SecularProblem::solve(Graph& graph, std::vector<SecularProblem>& problems) {
  const auto find = [&]<class Value>(const auto& place, const auto& fill, Value /*of_this_type*/) {
    const auto count = [](const SecularProblem& problem) { return problem.poles_.size(); };
    auto tables = tabulate_each<Value>(graph, problems, count, fill);
    for (std::size_t p = 0; p < problems.size(); ++p) std::invoke(place, problems[p]) = std::move(tables[p]);
  };
  find(
      &SecularProblem::roots_,
      [](const SecularProblem& problem, const auto& table) {
        find_secular_roots(problem.poles_, SharedArray(problem.deflation_.squares), table);
      },
      SecularRoot{});
  for (SecularProblem& problem : problems) {
    if (!graph.assumes_typical_values()) break;
    for (Index group = 0; SecularRoot & root : problem.roots_) root = {problem.poles_[group++], 0};
  }
  find(
      &SecularProblem::weights_,
      [](const SecularProblem& problem, const auto& table) {
        recompute_weights(problem.poles_, SharedArray(problem.roots_), table);
      },
      0.0);
  for (std::size_t side = 0; side < (problems.front().form_ == Condensed::bidiagonal ? 2 : 1); ++side) {
    find([&](SecularProblem& problem) -> auto& { return problem.lengths_.at(side); },
         [&](const SecularProblem& problem, const auto& table) {
           std::vector<double> weights(problem.weights_.size());
           for (std::size_t group = 0; group < weights.size(); ++group)
             weights[group] = problem.weight(group, side == 1);
           measure_secular_vectors(problem.poles_, SharedArray(std::move(weights)),
                                   SharedArray(problem.roots_), table);
         },
         0.0);
  }
}

// A left vector is the matrix times the right one, which has a product of 1 with z.
double SecularProblem::weight(std::size_t group, bool of_left_side) const {
  return of_left_side ? deflation_.poles[group] * weights_[group] : weights_[group];
}

std::vector<NewVector> SecularProblem::new_vectors() const {
  const bool is_bidiagonal = form_ == Condensed::bidiagonal;
  std::vector<NewVector> vectors;
  for (std::size_t k = 0; k < roots_.size(); ++k) {
    const SecularRoot root = roots_[k];
    NewVector& vector = vectors.emplace_back(root.pole + root.offset);
    vector.columns[0] = {{}, root, lengths_[0][k]};
    if (!is_bidiagonal) continue;
    vector.columns[1] = {{}, root, std::hypot(1.0, lengths_[1][k])};
    vector.value = vector.value > 4 * least_weight * least_weight ? std::sqrt(vector.value) : 0;
  }
  for (std::size_t k = 0; k < deflation_.rotated.size(); ++k) {
    const RotatedColumn right = deflation_.rotated[k];
    // The rows of the values near 0 count as zero, so their left vectors need not follow.
    const RotatedColumn left = right.first == 0 ? RotatedColumn{right.last, right.last, 0, 1} : right;
    vectors.push_back({deflation_.rotated_values[k], NewVector::combined, {{{right, {}, 0}, {left, {}, 0}}}});
  }
  for (Index old = 0; const double value : d_) {
    if (!is_combined(old)) vectors.push_back({value, old});
    ++old;
  }
  return vectors;
}

bool SecularProblem::is_combined(Index old) const {
  return deflation_.members[static_cast<std::size_t>(old)].group != Deflation::no_group;
}

MergeRow SecularProblem::row(Index old, bool of_left_side) const {
  const auto [group, position] = deflation_.members[static_cast<std::size_t>(old)];
  const auto g = static_cast<std::size_t>(group);
  const double z = z_[static_cast<std::size_t>(old)];
  return {position, z, poles_[group], z / std::sqrt(deflation_.squares[g]) * weight(g, of_left_side),
          of_left_side && position == 0 ? 1.0 : 0.0};
}

}  // namespace tessera::detail
