// Block Toeplitz matrices, each beside its dense form, which is made from the same entries without Tessera.
#pragma once

#include <cmath>
#include <functional>
#include <vector>

#include "tessera/tessera.hpp"
#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

// Entry (i, j) of the block that lies `lag` blocks below the diagonal.
using BlockEntry = std::function<Dense::Value(Index lag, Index i, Index j)>;

template <Scalar T>
struct BlockMatrix {
  BlockMatrix(const Context& on, Index blocks, Index m, const BlockEntry& entry)
      : dense(blocks * m, blocks * m,
              [&](Index i, Index j) { return Dense::as<T>(entry(i / m - j / m, i % m, j % m)); }),
        structured(from_edges(on, m)) {}

  Dense dense;
  Structured<T> structured;

 private:
  [[nodiscard]] Structured<T> from_edges(const Context& on, Index m) const {
    const Index n = dense.rows();
    std::vector<T> column;
    std::vector<T> row;
    for (Index k = 0; k < n * m; ++k) {
      column.push_back(Dense::as<T>(dense(k % n, k / n)));
      row.push_back(Dense::as<T>(dense(k % m, k / m)));
    }
    return block_toeplitz<T>(on, column_major(column.data(), n, m), column_major(row.data(), m, n));
  }
};

// Random blocks that fade with the lag, beside a diagonal.
template <Scalar T>
BlockEntry fading(Index blocks, Index m, double diagonal, bool hermitian, unsigned seed = 1) {
  return [=, values = random<T>(2 * blocks * m, m, seed)](Index lag, Index i, Index j) {
    const auto entry = [&](Index k, Index row, Index col) { return values((k + blocks) * m + row, col); };
    const Dense::Value value =
        hermitian ? (entry(lag, i, j) + std::conj(entry(-lag, j, i))) / 2.0 : entry(lag, i, j);
    return value / static_cast<double>(1 + std::abs(lag)) + (lag == 0 && i == j ? diagonal : 0);
  };
}

template <Scalar T>
double distance(LogDet<T> found, LogDet<Dense::Value> exact) {
  return std::abs(found.log_abs - exact.log_abs) + std::abs(Dense::Value(found.sign) - exact.sign);
}

inline double relative_error(const Dense& found, const Dense& exact) {
  return norm(Norm::max, found - exact) / norm(Norm::max, exact);
}

}  // namespace tessera::test
