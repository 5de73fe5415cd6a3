// The structured methods behind one face, and the search among them and the balancings.
#pragma once

#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "algorithms/structured/check.hpp"
#include "algorithms/structured/grading.hpp"
#include "tessera/error.hpp"
#include "tessera/structured.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Riding along a pivoted elimination is more accurate than the inverse's generators are, but costs O(n²) a
// column.
inline constexpr Index most_riding = 7;

// T⁻¹ B, by as many pivoted eliminations as the columns need.
template <Scalar T>
TileView<T> solved_by_riding(const Displacement<T>& t, const TileView<T>& b);

// These wait. Without pivoting they throw `zero_pivot`.
template <Scalar T>
Elimination<T> eliminate_by(Method method, const Displacement<T>& t);
// With T⁻¹ B for a few columns, unless the determinant is 0.
template <Scalar T>
std::pair<Elimination<T>, TileView<T>> eliminate_and_solve(Method method, const Displacement<T>& t,
                                                           Wanted wanted, const TileView<T>& b);

// Pivoting gains nothing on such a matrix.
template <Scalar T>
bool is_definite(const Displacement<T>& t, const Elimination<T>& elimination);

// The matrix, its factors, and room to work.
template <Scalar T>
double bytes_of_dense_copies(const Machine& machine, Index n) {
  return 3 * volume(n, n, sizeof(T)) / machine.grid_size();
}

template <Scalar T>
bool dense_copies_fit(const Machine& machine, Index n) {
  return bytes_of_dense_copies<T>(machine, n) <= static_cast<double>(machine.memory);
}

// With few and large blocks, dense LU is faster than pivoting on the generators.
template <Scalar T>
bool expands_instead_of_pivoting(const Machine& machine, const Displacement<T>& t);

// From the fastest to the safest.
template <Scalar T>
std::vector<Method> methods_to_try(const Machine& machine, const Displacement<T>& t, Method chosen);

template <Scalar T>
void require_workspace(const Displacement<T>& t, bool transforms);

inline bool is_checked(const StructuredOptions& options) {
  return options.check || options.method == Method::automatic;
}

template <Scalar T>
double tolerance_for(const StructuredOptions& options, Index n) {
  return options.tolerance > 0 ? options.tolerance : default_tolerance(n, machine_epsilon<T>);
}

// What an attempt with one method and one balancing came to.
struct Verdict {
  Method method = Method::automatic;
  double estimate = no_bound;
  bool singular = true;  // if the method is to be believed
  // Where to search no further.
  bool settles_balancing = false;
  bool rules_out_pivoting = false;

  [[nodiscard]] bool passes(double tolerance) const { return estimate <= tolerance && !singular; }

  // Among those without digits the later stands, since it is the safer method's.
  [[nodiscard]] bool replaces(const Verdict& earlier) const {
    return earlier.singular || (!singular && estimate < earlier.estimate);
  }

  // `schur` or `fft` alone cannot tell a singular matrix from a singular minor.
  [[nodiscard]] Accuracy accuracy(const StructuredOptions& options, double tolerance) const {
    return {method, estimate, passes(tolerance),
            singular && (options.method == Method::automatic || method == Method::pivoted)};
  }
};

// A balancing, and what attempts with it have shown.
struct CandidateRate {
  double rate;
  bool settled = false;
  bool needs_pivoting = false;

  [[nodiscard]] bool is_open_to(Method method, bool may_pivot) const {
    return !settled && (method == Method::pivoted ? may_pivot : !needs_pivoting);
  }
};

inline std::vector<CandidateRate> candidates_among(std::vector<double> rates) {
  rates.erase(std::unique(rates.begin(), rates.end()), rates.end());
  std::vector<CandidateRate> candidates;
  candidates.reserve(rates.size());
  for (const double rate : rates) candidates.push_back({rate});
  return candidates;
}

// Calls attempt(method, balanced), which returns a Verdict and more, for each method at each rate. Returns
// the first result within the tolerance, or else the one with the least estimate.
template <Scalar T, class Attempt>
auto best_attempt(const Balancings<T>& a, std::vector<double> rates, const StructuredOptions& options,
                  const Attempt& attempt) {
  const Machine& machine = a.given.graph().machine();
  std::vector<CandidateRate> candidates = candidates_among(std::move(rates));

  using Result = decltype(attempt(Method{}, a.level));
  std::optional<Result> best;
  std::exception_ptr breakdown;
  bool pivots = true;
  for (const Method method : methods_to_try(machine, a.given, options.method)) {
    for (CandidateRate& candidate : candidates) {
      if (!candidate.is_open_to(method, pivots)) continue;
      try {
        auto next = attempt(method, a.at(candidate.rate));
        if (next.passes(tolerance_for<T>(options, a.given.n))) return next;
        candidate.settled = next.settles_balancing;
        pivots &= !next.rules_out_pivoting;
        if (!best || next.replaces(*best)) best = std::move(next);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::zero_pivot) throw;
        breakdown = std::current_exception();
        // `fft` takes its first steps as `schur` does.
        candidate.needs_pivoting = error.index() < 256;
      }
    }
  }
  const bool is_automatic = options.method == Method::automatic;
  if (!best && is_automatic && expands_instead_of_pivoting(machine, a.given)) return Result{};
  if (!best || (breakdown && best->singular && !is_automatic)) std::rethrow_exception(breakdown);
  return *std::move(best);
}

}  // namespace tessera::detail
