// In the basis of the halves' vectors, a tridiagonal matrix is D + z zᵀ. A bidiagonal one is D with zᵀ in the
// place of a row, whose Gram matrix is D² + z zᵀ. So one secular equation serves both.
#pragma once

#include <array>
#include <vector>

#include "algorithms/eigen/deflation.hpp"
#include "codelets/shared_array.hpp"
#include "codelets/spectral/sweeps.hpp"
#include "runtime/graph/graph.hpp"

namespace tessera::detail {

// A vector of the whole: a combination of the old ones, or one of them as it is.
struct NewVector {
  static constexpr Index combined = -1;

  double value;
  Index old = combined;
  std::array<MergeColumn, 2> columns{};  // for the eigenvectors or right vectors, and for the left ones
};

class SecularProblem {
 public:
  // The first `top` entries belong to the top half. The matrix has a norm near 1, and this rounding error.
  SecularProblem(Condensed form, std::vector<double> d, std::vector<double> z, Index top, double epsilon);

  // All at once, on all ranks and devices.
  static void solve(Graph& graph, std::vector<SecularProblem>& problems);

  // The combined ones come first.
  [[nodiscard]] std::vector<NewVector> new_vectors() const;

  [[nodiscard]] bool is_combined(Index old) const;
  [[nodiscard]] MergeRow row(Index old, bool of_left_side) const;

 private:
  [[nodiscard]] double weight(std::size_t group, bool of_left_side) const;

  Condensed form_;
  std::vector<double> d_;
  std::vector<double> z_;
  Deflation deflation_;
  SharedArray<double> poles_;
  std::vector<SecularRoot> roots_;
  std::vector<double> weights_;
  std::array<std::vector<double>, 2> lengths_;
};

}  // namespace tessera::detail
