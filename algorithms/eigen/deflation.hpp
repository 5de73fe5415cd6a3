// Takes out of D + z zᵀ the eigenpairs that need no secular equation. This decides which tasks a merge has,
// so every rank does it, in O(n log n).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codelets/spectral/merge_vectors.hpp"

namespace tessera::detail {

struct Deflation {
  // An old vector whose entry of z is negligible stays as it is, and belongs to no group.
  static constexpr Index no_group = -1;
  struct Member {
    Index group = no_group;
    Index position = 0;  // as in MergeRow
  };
  std::vector<Member> members;

  // What is left of each group for the secular equation: its value and the sum of its z².
  std::vector<double> poles;
  std::vector<double> squares;

  // The other eigenpairs of the groups.
  std::vector<double> rotated_values;
  std::vector<RotatedColumn> rotated;
};

// D is in any order. Each step neglects a part of the matrix whose norm is at most `tolerance`.
//
// With a `missing` row, the matrix is D with zᵀ in that row, and D has singular values, of which that row's
// is the first. The first group then has it at position 0, the pole 0, and all other values that are
// negligible.
Deflation deflate(std::span<const double> d, std::span<const double> z, double tolerance,
                  std::optional<std::size_t> missing = {});

}  // namespace tessera::detail
