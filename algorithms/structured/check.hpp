// Whether an elimination can be trusted. The residuals of solves for random right-hand sides, the probes,
// track the determinant's error; the growth of the generators and the backward error do not.
//
// If the elimination inverted T̃, the residual of a probe f is R f, with R = I − T T̃⁻¹. The error of log det
// is the trace of R, and that of a solution is at most the norm of a matrix like it.
#pragma once

#include <limits>
#include <vector>

#include "algorithms/norms/scaling.hpp"
#include "algorithms/structured/displacement.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

inline constexpr double no_estimate = std::numeric_limits<double>::quiet_NaN();
inline constexpr double no_bound = std::numeric_limits<double>::infinity();

// Gaussian entries, the same on every call with this seed.
template <Scalar T>
void fill_probes(const TileView<T>& probes, int seed = 0);

// Waits.
template <Scalar T>
std::vector<double> column_norms(const TileView<T>& a);

// Infinite if a numerator is not finite. 0 / 0 counts as 0.
double largest_ratio(const std::vector<double>& numerators, const std::vector<double>& denominators);

template <Scalar T>
struct Residual {
  TileView<T> columns;  // B − T X
  std::vector<double> norms;
  double relative;  // the largest ‖b − T x‖₂ / ‖b‖₂; infinite if X is not finite
  double overall;   // ‖B − T X‖_F / ‖B‖_F
};

// For a B whose columns' largest entries are near 1. Waits.
template <Scalar T>
Residual<T> residual_of(const LinearMap<T>& t, const TileView<T>& x, const TileView<T>& b);

// The mean of R's eigenvalues, as far as the probes show it. Waits.
template <Scalar T>
double mean_eigenvalue(const Residual<T>& residual, const TileView<T>& probes);

// What ‖T⁻¹‖₂ / ‖T⁻¹‖_F is below, from the solutions for several probes. Waits.
template <Scalar T>
double concentration(const TileView<T>& solutions);

// Few of a probe's n directions may be null vectors. Its residual is mostly those, and then will not shrink.
// So this has `count` new probes, and last the first column of a residual.
template <Scalar T>
TileView<T> further_probes(const Residual<T>& residual, Index count);

// What ‖R‖_F is below, if so many probes leave this relative residual.
double norm_bound(double residual, Index n, Index probes);

// For a relative residual, or an error of log det.
inline bool has_no_digits(double error) { return error >= 0.1; }

double default_tolerance(Index n, double epsilon);

}  // namespace tessera::detail
