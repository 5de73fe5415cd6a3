#include "interfaces/scalapack/routing.hpp"

#include <algorithm>

namespace tessera::scalapack {
namespace {

constexpr int least_extent = 1024;

// The multiply-adds that repay the copy of one entry: see docs/performance.md. A GPU's link serves all the
// cores that it replaces. On those cores themselves, the copies must be a small part of the time.
constexpr double intensity_for_a_core = 32;
constexpr double intensity_on_cpus = 1024;

}  // namespace

bool are_aligned(std::span<const Submatrix> matrices, bool has_workspace) {
  const Submatrix& a = matrices.front();
  const int block = a.descriptor.block_rows;
  const auto starts_with_a = [&](const Submatrix& b) {
    return b.descriptor.block_rows == block && b.offset().row % block == 0 &&
           a.down().owner(a.offset().row) == b.down().owner(b.offset().row);
  };
  const auto is_whole = [&](const Submatrix& b) {
    return b.offset() == Position{} && b.descriptor.block_cols == block &&
           b.descriptor.source_col == a.descriptor.source_col;
  };
  return a.descriptor.block_cols == block && a.offset().col % block == 0 &&
         std::ranges::all_of(matrices, starts_with_a) &&
         (!has_workspace || std::ranges::all_of(matrices, is_whole));
}

bool is_small(const ProcessGrid& grid, const Effort& effort) {
  const std::optional<int> least = grid.least_order();
  return least ? std::max(effort.order, 0) < *least : effort.extent < least_extent;
}

bool is_thin(const ProcessGrid& grid, const Effort& effort) {
  if (grid.least_order()) return false;
  if (effort.multiply_adds <= intensity_for_a_core * effort.entries) return true;
  if (!grid.has_context() && !grid.has_communicator()) return false;  // serving it says so
  const double cores = grid.cores_for_a_gpu();
  if (cores == 0 && effort.gains == Gains::on_gpus) return true;
  return effort.multiply_adds <
         (cores > 0 ? intensity_for_a_core * cores : intensity_on_cpus) * effort.entries;
}

}  // namespace tessera::scalapack
