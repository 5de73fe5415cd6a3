// What Cholesky, LDL and the eigensolvers require of a matrix whose triangle or symmetry was not named.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "algorithms/distributed/slabs.hpp"
#include "tiles/tile_view.hpp"

namespace tessera::detail {

// Throws `invalid_input`, unless reading one triangle of the square matrix leaves no doubt about the rest.
template <Scalar T>
class SymmetryCheck {
 public:
  // Without a triangle, the upper one must mirror the lower or be zero. Without either, the diagonal must be
  // real.
  SymmetryCheck(const TileView<T>& a, const char* name, std::optional<Triangle> triangle);
  // For a call that also takes A = Aᵀ. Without a symmetry, the diagonal must be real.
  SymmetryCheck(const TileView<T>& a, const char* name, std::optional<Triangle> triangle,
                std::optional<Symmetry> symmetry);

  // Checks the columns of tiles before `end`. Those that have not been checked yet are still unchanged.
  // `meanwhile` is always called once, and may submit tasks that only read the matrix.
  void check_until(Index end, const std::function<void()>& meanwhile = [] {});
  void check_all() { check_until(a_.tile_cols()); }

 private:
  void inspect_diagonal(bool must_be_real);
  void compare_closely(Index first_tile) const;
  [[noreturn]] void refuse(Position place) const;
  [[nodiscard]] const char* property() const;

  TileView<T> a_;
  const char* name_;
  std::optional<Triangle> triangle_;
  Symmetry symmetry_ = Symmetry::hermitian;
  bool may_name_symmetry_ = false;
  std::vector<double> scales_;  // from the diagonal, if it is positive
  Index checked_ = 0;
  bool upper_is_zero_ = true;  // so far
  std::optional<Index> unmirrored_column_;
};

}  // namespace tessera::detail
