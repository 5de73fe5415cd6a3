#include "algorithms/structured/factors.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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
KeepAttempt<T> attempt_to_keep(Method method, const BalancedDisplacement<T>& a, double tolerance) {
  const Displacement<T>& t = a.matrix;
  const TileView<T> probes = blank_vectors<T>(t.graph(), t.n, probes_of_a_solve(t.n));
  fill_probes(probes);
  const auto [elimination, solutions] = eliminate_and_solve(method, t, Wanted::inverse_too, probes);
  if (elimination.determinant.sign == T{0}) return {{method}, {{method}, elimination.determinant}, {}, {}};

  StructuredSolver<T> solver{method, a, {fast_product(a.matrix), elimination.inverse}};
  const DeterminantAttempt<T> det =
      judge_determinant<T>(method, a, elimination, solver.refine.product, {probes, solutions}, tolerance);
  solver.judge(probes, solutions, tolerance);
  KeepAttempt<T> result{det, det, std::nullopt, elimination.inverse_generators};
  result.estimate = std::max(det.estimate, solver.check.error);
  result.singular = solver.check.error == no_bound;
  if (!result.singular) result.solver = std::move(solver);
  return result;
}

// Σ weight(i) · left(i, j) · right(i, j), over the right array's columns and the left's from `first_col` on.
template <Scalar T, class Weight>
std::complex<double> weighted_sum(const Scattered<T>& left, Index first_col, const Scattered<T>& right,
                                  const Weight& weight) {
  std::complex<long double> total = 0;
  for (Index j = 0; j < right.cols(); ++j) {
    const T* other = left.column(first_col + j).data();
    for (Index i = right.held().first; const T entry : right.column(j))
      total += weight(i++) * (std::complex<double>(*other++) * std::complex<double>(entry));
  }
  std::array parts{static_cast<double>(total.real()), static_cast<double>(total.imag())};
  right.scattering().reduce(Reduction::sum, std::span<double>(parts));
  return {parts[0], parts[1]};
}

}  // namespace

template <Scalar T>
KeptElimination<T> keep_elimination(const Balancings<T>& a, const StructuredOptions& options) {
  require_workspace(a.given, true);
  const double tolerance = tolerance_for<T>(options, a.given.n);
  KeepAttempt<T> best = best_attempt(
      a, rates_for_a_solve(a), options,
      [&](Method method, const BalancedDisplacement<T>& t) { return attempt_to_keep(method, t, tolerance); });
  const DeterminantAttempt<T>& det = best.of_determinant;
  return {{{det.determinant, det.accuracy(options, tolerance)}, det.rules_out_pivoting},
          std::move(best.solver),
          best.inverse_generators};
}
TESSERA_INSTANTIATE(keep_elimination);

// An entry of the inverse is the sum of its displacement's entries up the diagonal.
template <Scalar T>
std::vector<T> diagonal_of_inverse(const KeptInverse<T>& kept) {
  using Double = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  using Wide = std::conditional_t<is_complex<T>, std::complex<long double>, long double>;
  const Displacement<T> inverse = kept.generators();
  const BalancedDisplacement<T>& a = kept.a;
  Scattered<Double> of_displacement(inverse.scattering(), 1);
  for (Index j = 0; j < inverse.rank; ++j) {
    for (std::size_t i = 0; Double & sum : of_displacement.column(0)) {
      sum += Double(inverse.g(j)[i]) * Double(inverse.b(j)[i]);
      ++i;
    }
  }
  of_displacement = of_displacement.gathered();
  std::vector<Wide> sums(static_cast<std::size_t>(inverse.stride));
  std::vector<T> diagonal;
  for (const Double term : of_displacement.column(0)) {
    const Index i = std::ssize(diagonal);
    const Wide sum = sums.begin()[i % inverse.stride] += Wide(term);
    diagonal.push_back(times_real_power(static_cast<T>(sum), a.rows(i) + a.cols(i)));
  }
  return diagonal;
}
TESSERA_INSTANTIATE(diagonal_of_inverse);

// With X − Z X Zᵀ = G Bᵀ, the trace of X S is that of Bᵀ S̃ G, where S̃ sums S down its diagonals. Block (i, j)
// of S̃ is N − max(i, j) times that of S, so S̃ = D S_lower + S_upper D for a diagonal D.
template <Scalar T>
T trace_of_solution(const KeptInverse<T>& kept, const Displacement<T>& s) {
  const Displacement<T> x = kept.generators();
  const BalancedDisplacement<T>& a = kept.a;
  const Index m = x.stride;
  const auto repeats = [&](Index i) {
    const Index blocks = x.n / m - i / m;
    return static_cast<double>(blocks);
  };
  const Displacement<T> balanced = scaled_like(s, a);
  std::complex<double> trace = 0;
  for (const bool is_lower : {true, false}) {
    Displacement<T> half = balanced.clone();
    half.hermitian = false;
    for (Index j = 0; j < m; ++j) std::ranges::fill(is_lower ? half.b(m + j) : half.g(j), T{0});
    Scattered<T> g(x.scattering(), x.rank);
    for (Index j = 0; j < x.rank; ++j) {
      std::ranges::transform(x.g(j), g.column(j).begin(), [&, i = x.held().first](T entry) mutable {
        return entry * static_cast<Real<T>>(is_lower ? 1 : repeats(i++));
      });
    }
    const RowTiles<T> product = blank_rows<T>(x.graph(), x.n, x.rank, x.scattering().height);
    fast_product(half)(g.tiles(0, x.rank), product);
    trace += weighted_sum(x.generators, x.rank, {x.scattering(), product},
                          [&](Index i) { return is_lower ? repeats(i) : 1; });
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
void apply_lower(const Balancings<T>& a, Method method, LowerOp op, std::vector<T>& vectors) {
  const Displacement<T>& t = a.level.matrix;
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
    if (t.stride == 1) apply_lower_by_steps(t, form_of(method), op, vector_at(first));
  }
  if (t.stride > 1) apply_lower_by_blocks(t, op, vectors);
  for (Index first = 0; const long double size : sizes) {
    scale(vector_at(first), [&](Index i) { return size + (op == LowerOp::multiply ? power_of_row(i) : 0); });
    first += t.n;
  }
}
TESSERA_INSTANTIATE(apply_lower);

}  // namespace tessera::detail
