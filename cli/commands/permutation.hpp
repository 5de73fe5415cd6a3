#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "tessera/matrix.hpp"

namespace tessera::cli {

/// A[p], for checks. It passes through the host a few columns at a time, so it shares no code with the
/// row swaps that it checks.
template <Scalar T>
Matrix<T> permuted_rows(const Matrix<T>& a, std::span<const Index> p) {
  const Index m = a.rows();
  const Index step = std::clamp<Index>((Index{1} << 22) / std::max<Index>(m, 1), 1, a.tile());
  Matrix<T> result(a.context(), m, a.cols(), a.tile());
  std::vector<T> panel(static_cast<std::size_t>(m * step));
  std::vector<T> column(p.size());
  for (Index first = 0; m > 0 && first < a.cols(); first += step) {
    const auto values = column_major(panel.data(), m, std::min(step, a.cols() - first));
    a.get({0, first}, values);
    for (Index j = 0; j < values.cols; ++j) {
      std::ranges::transform(p, column.begin(), [&](Index i) { return values(i, j); });
      std::ranges::copy(column, &values(0, j));
    }
    result.set({0, first}, values);
  }
  return result;
}

}  // namespace tessera::cli
