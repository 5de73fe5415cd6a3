// Brings a whole matrix to a size at which sums of squares stay in range. Powers of two round nothing.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "algorithms/norms/norms.hpp"
#include "algorithms/norms/scaling.hpp"

namespace tessera::detail {

// A = 2^exponent · A, in a band.
template <Scalar T>
void scale_by_power(int exponent, const TileView<T>& a, Band band = Band::all()) {
  if (exponent == 0) return;
  const Exponents all(static_cast<std::size_t>(std::min(a.rows, a.cols)), exponent);
  a.rows <= a.cols ? scale_by_powers(all, a, {}, band) : scale_by_powers({}, a, all, band);
}

// Scales the band's largest magnitude into [1, 2), and returns the exponent that undoes this.
// `input_name` is as for measure_magnitudes.
template <Scalar T>
int normalize(const TileView<T>& a, Band band = Band::all(), const char* input_name = nullptr) {
  const double largest = largest_of(measure_magnitudes(a, band, input_name).largest());
  int exponent = largest == 0 ? 0 : std::ilogb(largest);
  if (a.graph().assumes_typical_values()) exponent = 1;
  scale_by_power(-exponent, a, band);
  return exponent;
}

}  // namespace tessera::detail
