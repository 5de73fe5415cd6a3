#pragma once

#include <cstdint>
#include <string_view>

namespace tessera {

/// How `solve` and `log_det` do their work. `automatic` takes the fastest method whose result holds up.
enum class Method : std::uint8_t {
  automatic,

  // For structured matrices.
  schur,    ///< O(n²), without pivoting. Throws `zero_pivot` at a singular leading minor.
  fft,      ///< The same elimination in O(n log² n).
  pivoted,  ///< O(n²), for any matrix.

  // For dense ones.
  lu,
  cholesky,  ///< For a Hermitian positive definite matrix.
  ldl,       ///< For a Hermitian or a complex symmetric one.
  qr,
  svd,  ///< For a solve with a matrix of any rank.
};

/// The enumerator's own name, or "auto".
[[nodiscard]] std::string_view name(Method method);

}  // namespace tessera
