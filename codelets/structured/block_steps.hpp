// The tasks of the Schur algorithm on blocks: see block_step.hpp.
#pragma once

#include <cmath>
#include <complex>
#include <optional>

#include "codelets/structured/block_step.hpp"
#include "codelets/structured/schur_steps.hpp"
#include "runtime/graph/host_future.hpp"

namespace tessera::detail {

// The determinant of a pivot block.
struct BlockPivot {
  double log_abs;
  std::complex<double> sign;
  schur::BlockStep kind;

  void include(std::complex<double> factor, bool negated = false) {
    log_abs += std::log(std::abs(factor));
    sign *= (negated ? -factor : factor) / std::abs(factor);
  }
  [[nodiscard]] bool is_usable() const { return std::isfinite(log_abs); }
};

// The steps from row `first` of a matrix of order n, and what the earlier ones have left for them.
template <Scalar T>
struct BlockPanel {
  schur::BlockShape shape;
  Index first = 0;
  Index n = 0;
  Tile<T> state{};
  // With riders, the panel's rows of the vectors, which become those of the result.
  LowerOp op = LowerOp::solve;
  TileList<T> vectors{};
};

// Takes a step for each block of `top`, at its owner, and moves the panel on. Fails with `zero_pivot` at a
// singular pivot block, and for a definite shape with `not_positive_definite`. After the last step the pairs
// are balanced.
template <Scalar T>
Steps<T> eliminate_blocks(Priority priority, const Tile<T>& top, BlockPanel<T>& panel,
                          const HostFuture<BlockPivot>& pivots);

// As `take_steps`.
template <Scalar T>
void take_block_steps(Priority priority, const schur::BlockShape& shape, const Steps<T>& steps,
                      const RowsWithHalo<T>& before, const Tile<T>& after);

}  // namespace tessera::detail
