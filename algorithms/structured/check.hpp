// Whether an elimination can be trusted. The residual of a solve for a random right-hand side, without
// refinement, tracks the determinant's error; the growth of the generators and the backward error do not.
#pragma once

#include "algorithms/structured/displacement.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Gaussian entries, the same on every call.
template <Scalar T>
void fill_probe(const TileView<T>& probe);

template <Scalar T>
struct Residual {
  TileView<T> columns;  // B − T X
  double relative;      // the largest ‖b − T x‖₂ / ‖b‖₂; infinite if X is not finite
};

// For a B whose columns' largest entries are near 1. Waits.
template <Scalar T>
Residual<T> residual_of(const LinearMap<T>& t, const TileView<T>& x, const TileView<T>& b);

// The error of log det that the probe's relative residual shows. If the elimination inverted T̃, that error is
// the trace of R = I − T T̃⁻¹, and this estimates ‖R‖_F.
double visible_error(double residual, Index n);
bool has_no_digits(double visible_error);

// What the probe cannot show: the roundings that gather in n pivots. `epsilon` is the precision's.
double hidden_error(bool pivoted, Index n, double epsilon);

double default_tolerance(Index n, double epsilon);

}  // namespace tessera::detail
