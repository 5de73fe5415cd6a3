#include "api/symmetry_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "algorithms/distributed/host.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "algorithms/symmetry/asymmetry.hpp"
#include "algorithms/symmetry/data_rounding.hpp"
#include "algorithms/symmetry/sketch.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

constexpr const char* name_a_triangle = "name the triangle to read, lower or upper";

}  // namespace

template <Scalar T>
SymmetryCheck<T>::SymmetryCheck(const TileView<T>& a, const char* name, std::optional<Triangle> triangle)
    : a_(a), name_(name), triangle_(triangle) {
  inspect_diagonal(!triangle);
}

template <Scalar T>
SymmetryCheck<T>::SymmetryCheck(const TileView<T>& a, const char* name, std::optional<Triangle> triangle,
                                std::optional<Symmetry> symmetry)
    : a_(a),
      name_(name),
      triangle_(triangle),
      symmetry_(symmetry.value_or(Symmetry::hermitian)),
      may_name_symmetry_(is_complex<T> && !symmetry) {
  inspect_diagonal(!symmetry || (!triangle && symmetry == Symmetry::hermitian));
}

template <Scalar T>
void SymmetryCheck<T>::inspect_diagonal(bool must_be_real) {
  must_be_real = must_be_real && is_complex<T>;
  if (triangle_ && !must_be_real) return;
  const std::vector<T> diagonal = load_diagonal(a_);
  if (std::ranges::all_of(diagonal, [](T entry) { return std::real(entry) > 0; })) {
    for (const T entry : diagonal) scales_.push_back(std::sqrt(double{std::real(entry)}));
  }
  const auto is_real = [](T entry) {
    constexpr auto rounding = Real<T>{roundings_allowed} * std::numeric_limits<Real<T>>::epsilon();
    return 2 * std::abs(std::imag(entry)) <= rounding * std::abs(std::real(entry));
  };
  if (!must_be_real || std::ranges::all_of(diagonal, is_real)) return;
  const TileView<T> l = as_lower(triangle_.value_or(Triangle::lower), a_);
  require_finite(l, name_, Band::lower());
  if (const auto place = first_asymmetry(l, Symmetry::hermitian, symmetric_scales(l), Band::diagonal()))
    refuse(*place);
}

template <Scalar T>
void SymmetryCheck<T>::check_until(Index end, const std::function<void()>& meanwhile) {
  if (triangle_ || end <= checked_) return meanwhile();
  const Index first = std::exchange(checked_, end);
  const TriangleSketch sketch = sketch_triangles(a_, symmetry_, {first, end}, scales_, meanwhile);
  upper_is_zero_ = upper_is_zero_ && sketch.upper_is_zero;
  if (upper_is_zero_) {
    if (!unmirrored_column_) unmirrored_column_ = sketch.doubtful_column;
    return;
  }
  if (unmirrored_column_) {
    const Index column = *unmirrored_column_ + 1;
    throw Error(ErrorKind::invalid_input,
                fmt::format("{0} is not {1}: row {2} does not mirror column {2}; {3}", name_, property(),
                            column, name_a_triangle),
                column);
  }
  if (!sketch.doubtful_column) return;
  compare_closely(first);
  checked_ = a_.tile_cols();
}

template <Scalar T>
void SymmetryCheck<T>::compare_closely(Index first_tile) const {
  const TileView<T> rest = a_.from(first_tile, first_tile);
  require_finite(rest, name_, Band::lower());
  const std::vector<double> scales = symmetric_scales(rest);
  if (!sketch_triangles(rest, symmetry_, {0, rest.tile_cols()}, scales).doubtful_column) return;
  try {
    require_finite(rest, name_, Band::strictly_upper());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::invalid_input) throw;
    throw Error(error.kind(), fmt::format("{}; {}", error.what(), name_a_triangle), error.index());
  }
  const Index skipped = a_.rows - rest.rows;
  if (const std::optional<Position> place = first_asymmetry(rest, symmetry_, scales))
    refuse({skipped + place->row, skipped + place->col});
}

template <Scalar T>
const char* SymmetryCheck<T>::property() const {
  return is_complex<T> && symmetry_ == Symmetry::hermitian ? "Hermitian" : "symmetric";
}

template <Scalar T>
void SymmetryCheck<T>::refuse(Position place) const {
  const Index i = place.row + 1;
  const Index j = place.col + 1;
  const bool conjugates = is_complex<T> && symmetry_ == Symmetry::hermitian;
  const std::string fault =
      i == j ? "real" : fmt::format("{} ({}, {})", conjugates ? "the conjugate of" : "equal to", j, i);
  std::string advice = name_a_triangle;
  if (may_name_symmetry_) {
    const char* const name_the_symmetry = "name the symmetry, symmetric or hermitian";
    advice = triangle_ ? name_the_symmetry
                       : fmt::format("{}, and if only one triangle counts, {}", name_the_symmetry, advice);
  }
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("{} is not {}: entry ({}, {}) is not {}; {}", name_, property(), i, j, fault, advice), i);
}

TESSERA_INSTANTIATE_CLASS(SymmetryCheck);

}  // namespace tessera::detail
