// The determinant from the steps of the Schur algorithm, summed by tasks beside the elimination.
//
// While a column stays the pivot column, each pivot is the one a stride before it over 1 − reflection. Where
// the reflections are near ε, the pivots all round the same way, and the sum of their logarithms drifts as
// n² ε. So this sums log1p of the ratios.
#pragma once

#include <complex>

#include "codelets/structured/schur_steps.hpp"

namespace tessera::detail {

struct PivotTotals {
  std::complex<double> log;  // without the signs of real pivots
  std::complex<double> log_of_last;
  double error;  // these two as in Elimination
  double drift;
  Index negative;        // real parts
  Index first_negative;  // from 1, or 0 for none
};

template <Scalar T>
struct RunningPivotSum;

template <Scalar T>
class PivotSum {
 public:
  explicit PivotSum(Index n) : n_(n) {}

  // Takes the records in their order. Fails with `zero_pivot` at a breakdown.
  void add(const Steps<T>& records);
  // Waits for the last of them.
  [[nodiscard]] PivotTotals totals() const;

 private:
  Index n_;
  Index done_ = 0;
  Tile<RunningPivotSum<T>> running_{};
};

}  // namespace tessera::detail
