// Levinson's recursion for an unsymmetric Toeplitz matrix, as plain loops on one core.
#pragma once

#include <vector>

#include "io/builtin/blocks.hpp"

namespace tessera::bench {

/// Returns the determinant, in 4 n² operations. Unless `b` is empty, it becomes T⁻¹ b, in 2 n² more.
template <Scalar T>
LogDet<T> levinson(const io::ToeplitzEntries<T>& t, std::vector<T>& b);

}  // namespace tessera::bench
