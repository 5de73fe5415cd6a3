#pragma once

#include <algorithm>
#include <limits>

#include "tessera/error.hpp"

namespace tessera::scalapack {

// Returns `info`. ScaLAPACK's iterations may crash on a NaN, so it is answered here, as not converging.
template <class R, class Compute>
int store_spectrum(R* values, int count, const Compute& compute) {
  try {
    std::ranges::copy(compute(), values);
    return 0;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid_input) throw;
    std::fill_n(values, count, std::numeric_limits<R>::quiet_NaN());
    return 1;
  }
}

}  // namespace tessera::scalapack
