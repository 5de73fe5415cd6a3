#pragma once

#include <limits>

#include "cli/report.hpp"

namespace tessera::cli {

/// For a determinant from the factors of a matrix that was not equilibrated.
template <Scalar T>
void warn_if_near_singular(Report& report, double rcond) {
  if (rcond >= std::numeric_limits<Real<T>>::epsilon()) return;
  report.warn(
      "the matrix is singular to working precision, or badly scaled: its determinant and some eigenvalues "
      "may be 0");
}

}  // namespace tessera::cli
