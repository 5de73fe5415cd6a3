// Iterative refinement with the fast products by a structured matrix and by its inverse.
#pragma once

#include <algorithm>

#include "algorithms/blas/copy.hpp"
#include "algorithms/structured/check.hpp"
#include "algorithms/structured/row_tiles.hpp"

namespace tessera::detail {

template <Scalar T>
struct Iterate {
  TileView<T> x;
  Residual<T> residual;

  // The backward error, times ‖T‖.
  [[nodiscard]] double misfit() const { return largest_ratio(residual.norms, column_norms(x)); }
};

template <Scalar T>
struct Refiner {
  LinearMap<T> product;
  LinearMap<T> inverse;

  // Corrects X for as long as that halves its residual, and leaves it above the goal.
  [[nodiscard]] Iterate<T> operator()(const TileView<T>& b, const TileView<T>& x, double goal = 0) const {
    Iterate<T> best{x, residual_of(product, x, b)};
    for (bool improving = true;
         improving && best.residual.relative > std::max(goal, 8 * machine_epsilon<T>);) {
      const TileView<T> corrected = mapped(inverse, best.residual.columns);
      add(1, best.x, 1, corrected);
      const Residual<T> next = residual_of(product, corrected, b);
      improving = next.relative < best.residual.relative / 2;
      if (next.relative < best.residual.relative) best = {corrected, next};
    }
    return best;
  }
};

// The relative error of a solution is at most ‖T⁻¹‖₂ times its misfit. The probes' relative residual is about
// ‖T⁻¹‖_F / √n times theirs.
struct Sensitivity {
  double error = 0;  // of a solution with the probes' misfit
  double misfit = no_bound;
};

// `solve` gives solutions that are not refined yet.
template <Scalar T, class Solve>
Sensitivity sensitivity_of(const Refiner<T>& refine, const TileView<T>& probes, const TileView<T>& solutions,
                           double tolerance, const Solve& solve) {
  constexpr Index further = 4;
  const Index n = probes.rows;
  const Iterate<T> first = refine(probes, solutions, tolerance / norm_bound(1, n, probes.cols));
  const double bound = norm_bound(first.residual.overall, n, probes.cols);
  if (bound <= tolerance && !has_no_digits(bound)) return {bound, first.misfit()};
  if (has_no_digits(first.residual.overall)) return {no_bound};

  const TileView<T> f = further_probes(first.residual, further);
  const TileView<T> x = solve(f);
  if (has_no_digits(refine(columns_in(f, further, 1), columns_in(x, further, 1), 0.01).residual.relative))
    return {no_bound};
  const Iterate<T> second =
      refine(columns_in(f, 0, further), columns_in(x, 0, further), 2 * first.residual.relative);
  // The more directions share in the norm, the less of a margin it needs.
  const double share = concentration(second.x);
  return {norm_bound(second.residual.overall, n, further) * share * std::max(share, 0.3), second.misfit()};
}

}  // namespace tessera::detail
