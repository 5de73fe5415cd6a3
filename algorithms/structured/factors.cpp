#include "algorithms/structured/factors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algorithms/distributed/host.hpp"
#include "algorithms/structured/block_schur.hpp"
#include "algorithms/structured/methods.hpp"
#include "algorithms/structured/product.hpp"
#include "algorithms/structured/schur.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
struct KeepAttempt : Verdict {
  DeterminantAttempt<T> of_determinant;
  std::optional<StructuredSolver<T>> solver;
  InverseGenerators<T> inverse_generators;
};

template <Scalar T>
KeepAttempt<T> attempt_to_keep(Graph& graph, Method method, const BalancedDisplacement<T>& a,
                               double tolerance) {
  const Displacement<T>& t = *a.matrix;
  const TileView<T> probes = blank_matrix<T>(graph, t.n, probes_of_a_solve(t.n), largest_tile);
  fill_probes(probes);
  const auto [elimination, solutions] = eliminate_and_solve(method, t, Wanted::inverse_too, probes);
  if (elimination.determinant.sign == T{0}) return {{method}, {{method}, elimination.determinant}, {}, {}};

  StructuredSolver<T> solver{method, a, {fast_product(graph, a.matrix), elimination.inverse}};
  const DeterminantAttempt<T> det =
      judge_determinant<T>(method, a, elimination, solver.refine.product, {probes, solutions}, tolerance);
  solver.judge(probes, solutions, tolerance);
  KeepAttempt<T> result{det, det, std::nullopt, elimination.inverse_generators};
  result.estimate = std::max(det.estimate, solver.check.error);
  result.singular = solver.check.error == no_bound;
  if (!result.singular) result.solver = std::move(solver);
  return result;
}

// Σ weight(i) · left(i, j) · right(i, j), for n × r arrays.
template <Scalar T, class Weight>
std::complex<long double> weighted_sum(const T* left, const std::vector<T>& right, Index n,
                                       const Weight& weight) {
  std::complex<long double> total = 0;
  for (Index k = 0; const T entry : right) {
    const std::complex<double> term = std::complex<double>(left[k]) * std::complex<double>(entry);
    total += weight(k++ % n) * term;
  }
  return total;
}

}  // namespace

template <Scalar T>
KeptElimination<T> keep_elimination(Graph& graph, const Balancings<T>& a, const StructuredOptions& options) {
  require_workspace(graph, *a.given, true);
  const double tolerance = tolerance_for<T>(options, a.given->n);
  KeepAttempt<T> best = best_attempt(graph, a, rates_for_a_solve(a), options,
                                     [&](Method method, const BalancedDisplacement<T>& t) {
                                       return attempt_to_keep(graph, method, t, tolerance);
                                     });
  const DeterminantAttempt<T>& det = best.of_determinant;
  return {{{det.determinant, det.accuracy(options, tolerance)}, det.rules_out_pivoting},
          std::move(best.solver),
          best.inverse_generators};
}
TESSERA_INSTANTIATE(keep_elimination);

// An entry of the inverse is the sum of its displacement's entries up the diagonal.
template <Scalar T>
std::vector<T> diagonal_of_inverse(const KeptElimination<T>& kept) {
  using Wide = std::conditional_t<is_complex<T>, std::complex<long double>, long double>;
  const SharedDisplacement<T> inverse = kept.inverse_generators();
  const BalancedDisplacement<T>& a = kept.solver.value().a;
  std::vector<Wide> sums(static_cast<std::size_t>(inverse->n));
  for (Index j = 0; j < inverse->rank; ++j) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += Wide(inverse->g(j)[i]) * Wide(inverse->b(j)[i]);
  }
  std::vector<T> diagonal;
  for (Index i = 0; i < inverse->n; ++i) {
    if (i >= inverse->stride) sums.begin()[i] += sums.begin()[i - inverse->stride];
    diagonal.push_back(times_real_power(static_cast<T>(sums.begin()[i]), a.rows(i) + a.cols(i)));
  }
  return diagonal;
}
TESSERA_INSTANTIATE(diagonal_of_inverse);

// With X − Z X Zᵀ = G Bᵀ, the trace of X S is that of Bᵀ S̃ G, where S̃ sums S down its diagonals. Block (i, j)
// of S̃ is N − max(i, j) times that of S, so S̃ = D S_lower + S_upper D for a diagonal D.
template <Scalar T>
T trace_of_solution(Graph& graph, const KeptElimination<T>& kept, const SharedDisplacement<T>& s) {
  const SharedDisplacement<T> x = kept.inverse_generators();
  const BalancedDisplacement<T>& a = kept.solver.value().a;
  const Index n = x->n;
  const Index m = x->stride;
  const auto repeats = [&](Index i) { return static_cast<double>(n / m - i / m); };
  const SharedDisplacement<T> balanced = scaled_like(s, a);
  std::complex<long double> trace = 0;
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    const bool is_lower = triangle == Triangle::lower;
    Displacement<T> half = *balanced;
    half.hermitian = false;
    std::fill_n(is_lower ? half.b(m).data() : half.g(0).data(), m * n, T{0});
    std::vector<T> columns(x->generators.begin(), x->generators.begin() + x->rank * n);
    for (Index k = 0; T & entry : columns) entry *= static_cast<Real<T>>(is_lower ? 1 : repeats(k++ % n));
    const TileView<T> g = blank_matrix<T>(graph, n, x->rank, largest_tile);
    store<T>(column_major(columns.data(), n, x->rank), g);
    load(mapped(fast_product(graph, std::move(half)), g), column_major(columns.data(), n, x->rank));
    trace += weighted_sum(x->b(0).data(), columns, n, [&](Index i) { return is_lower ? repeats(i) : 1; });
  }
  if constexpr (is_complex<T>) {
    return static_cast<T>(trace);
  } else {
    return static_cast<T>(trace.real());
  }
}
TESSERA_INSTANTIATE(trace_of_solution);

// The balanced matrix is 2^(cols + excess) A 2^cols, so L is 2^(−cols − excess / 2) times its factor.
template <Scalar T>
void apply_lower(Graph& graph, const Balancings<T>& a, Method method, LowerOp op, std::vector<T>& vectors) {
  const Displacement<T>& t = *a.level.matrix;
  const auto power_of_row = [&](Index i) { return -(a.level.rows(i) + a.level.cols(i)) / 2; };
  const auto scale = [&](std::span<T> vector, const auto& power) {
    for (Index i = 0; T & entry : vector) entry = times_real_power(entry, power(i++));
  };
  const auto vector_at = [&](Index first) {
    return std::span(vectors.data() + first, static_cast<std::size_t>(t.n));
  };
  // Transforms err by a share of the largest column, so each vector comes near the matrix's size.
  std::vector<long double> sizes;
  for (Index first = 0; first < std::ssize(vectors); first += t.n) {
    if (op == LowerOp::solve) scale(vector_at(first), [&](Index i) { return -power_of_row(i); });
    const Real<T> largest =
        std::abs(std::ranges::max(vector_at(first), {}, [](T entry) { return std::abs(entry); }));
    sizes.push_back(largest > 0 ? std::logb(largest) : 0);
    scale(vector_at(first), [&](Index /*i*/) { return -sizes.back(); });
    if (t.stride == 1) apply_lower_by_steps(graph, t, form_of(method), op, vector_at(first));
  }
  if (t.stride > 1) apply_lower_by_blocks(graph, t, op, vectors);
  for (Index first = 0; const long double size : sizes) {
    scale(vector_at(first), [&](Index i) { return size + (op == LowerOp::multiply ? power_of_row(i) : 0); });
    first += t.n;
  }
}
TESSERA_INSTANTIATE(apply_lower);

}  // namespace tessera::detail
