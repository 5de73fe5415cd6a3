// Whether a call goes to Tessera or on to ScaLAPACK.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "interfaces/scalapack/submatrix.hpp"

namespace tessera::scalapack {

// Where Tessera is never the faster on ScaLAPACK's own cores, only GPUs get the call.
enum class Gains : std::uint8_t { anywhere, on_gpus };

struct Effort {
  int order;             // that TESSERA_SCALAPACK_MIN_N is compared with
  double multiply_adds;  // that a matrix product would do in ScaLAPACK's time
  double entries;        // that are copied in and out
  Gains gains = Gains::anywhere;
  int extent = order;  // the largest dimension
};

// Complex entries have four times the arithmetic in twice the bytes.
template <Scalar T>
Effort effort_in(int order, double multiply_adds, double entries, Gains gains = Gains::anywhere) {
  return {order, is_complex<T> ? 2 * multiply_adds : multiply_adds, entries, gains};
}

// For a routine on square matrices, in multiples of n³ and n².
template <Scalar T>
Effort cubic_effort(int order, double multiply_adds, double entries, Gains gains = Gains::anywhere) {
  const double n = order;
  return effort_in<T>(order, multiply_adds * n * n * n, entries * n * n, gains);
}

// For one that works in place on a matrix of any shape, in multiples of the arithmetic of its LU.
template <Scalar T>
Effort factoring_effort(const Operand<T>& a, double multiple, Gains gains = Gains::anywhere) {
  const auto [shorter, longer] = std::minmax(a.rows.value, a.cols.value);
  return effort_in<T>(longer, multiple * shorter * shorter * (longer / 2.0 - shorter / 6.0), 2 * a.entries(),
                      gains);
}

// ScaLAPACK's drivers take square blocks only, and operands that start together at the edge of one. Those
// with workspace ask for more: they get only whole matrices that are distributed alike.
[[nodiscard]] bool are_aligned(std::span<const Submatrix> matrices, bool has_workspace);

// The processes decide both alike. After a grid's first calls, that takes no message.
[[nodiscard]] bool is_small(const ProcessGrid& grid, const Effort& effort);
// Whether the work would not repay the copies. It may throw what making a context does.
[[nodiscard]] bool is_thin(const ProcessGrid& grid, const Effort& effort);

}  // namespace tessera::scalapack
