#include "algorithms/spectral/pencil.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "algorithms/cholesky.hpp"
#include "algorithms/copy.hpp"
#include "algorithms/host.hpp"
#include "algorithms/norms.hpp"
#include "algorithms/scaling.hpp"
#include "algorithms/spectral/congruence.hpp"
#include "algorithms/spectral/hermitian_eigen.hpp"
#include "algorithms/spectral/perturb.hpp"
#include "algorithms/spectral/small_modes.hpp"
#include "codelets/entry_operations.hpp"
#include "codelets/potrf.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Of the largest entry of S A S, which itself may be out of range.
template <Scalar T>
int largest_scaled_exponent(const TileView<T>& a, const Exponents& scaling) {
  const std::vector<double> columns = survey_exponents(a, SharedArray(scaling)).largest();
  std::optional<int> largest;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const int exponent = static_cast<int>(columns[j]) - exponent_bias + scaling[j];
    if (columns[j] != 0) largest = std::max(largest.value_or(exponent), exponent);
  }
  return largest.value_or(0);
}

// Rounding lets Cholesky finish on half of all singular matrices. With a diagonal near 1, their smallest
// eigenvalue is then a few ε, which a step of inverse iteration finds.
template <Scalar T>
void require_regular(const TileView<T>& l) {
  const TileView<T> x = random_matrix<T>(l.graph(), l.rows, 1, l.tile());
  solve_triangular(lower(l), x);
  const double before = norm(Norm::frobenius, x);
  solve_triangular(adjoint(lower(l)), x);
  const double root = before / norm(Norm::frobenius, x);
  if (root * root > 16 * double{std::numeric_limits<Real<T>>::epsilon()}) return;

  const std::vector<T> pivots = load_diagonal(l);
  const auto size = [](T pivot) { return std::abs(pivot); };
  // An indefinite matrix can overflow into a NaN, which not every potrf takes for a failure.
  const auto broken = std::ranges::find_if(pivots, [&](T pivot) { return !std::isfinite(size(pivot)); });
  if (broken != pivots.end()) throw not_positive_definite(broken - pivots.begin() + 1);
  const Index least = std::ranges::min_element(pivots, {}, size) - pivots.begin() + 1;
  throw Error(ErrorKind::not_positive_definite,
              fmt::format("the matrix is not positive definite: it is singular to working precision, and its "
                          "smallest pivot is number {}",
                          least),
              least);
}

template <class R>
std::vector<R> values_times_power(std::vector<R> values, int exponent) {
  for (R& value : values) value = std::ldexp(value, exponent);
  return values;
}

// A's place holds C / 2^exponent at first. A itself is kept above L, which takes no more memory.
template <Scalar T>
class Pencil {
  using R = Real<T>;

 public:
  // What the entries of S A S amount to in the row where they are smallest: factor · 2^exponent. Rounding A
  // moves no eigenvalue by much less than ε times this.
  struct Floor {
    double factor;
    int exponent;
  };

  Pencil(const TileView<T>& a, const TileView<T>& b) : a_(a), l_(b), scaling_(diagonal_exponents(b)) {
    scale_by_powers(scaling_, l_, scaling_, Band::lower());
    factor_cholesky(l_);
    require_regular(l_);
    mirror_lower(a_, Symmetry::hermitian);
    copy(a_, l_, Band::strictly_upper());
    diagonal_ = load_diagonal(a_);
    exponent_ = largest_scaled_exponent(a_, scaling_);
    reduce();
  }

  std::vector<R> values() {
    const std::vector<R> values = hermitian_values(a_);
    const std::optional<Floor> floor = floor_if_swamped(values);
    if (!floor) return values_times_power(values, exponent_);
    require_workspace(1);
    reduce();
    const TileView<T> v = blank_matrix<T>(a_.graph(), a_.rows, a_.rows, a_.tile());
    const std::vector<R> rough = rough_vectors(v);
    restore();
    return refine(rough, *floor, v).values;
  }

  PencilSpectrum<T> vectors(const TileView<T>& v) {
    const std::vector<R> rough = rough_vectors(v);
    PencilSpectrum<T> spectrum{values_times_power(rough, exponent_), {}};
    if (const std::optional<Floor> floor = floor_if_swamped(rough)) {
      require_workspace(0);
      spectrum = refine(rough, *floor, v);
    }
    scale_by_powers(scaling_, v, {});
    return spectrum;
  }

 private:
  // A = S A S / 2^exponent
  void scale(int exponent) const {
    Exponents shifted = scaling_;
    for (int& each_exponent : shifted) each_exponent -= exponent;
    scale_by_powers(shifted, a_, scaling_);
  }

  void reduce() const {
    scale(exponent_);
    solve_from_both_sides(l_, a_);
  }

  void restore() const {
    copy(l_, a_, Band::strictly_upper());
    assign(0, a_, Band::diagonal());
    std::vector<Entry<T>> entries;
    for (Index k = 0; const T entry : diagonal_) {
      entries.push_back({k, k, entry});
      ++k;
    }
    add_entries<T>(entries, a_);
    mirror_lower(adjoint(a_), Symmetry::hermitian);
  }

  [[nodiscard]] std::vector<R> rough_vectors(const TileView<T>& v) const {
    std::vector<R> values = hermitian_vectors(a_, v);
    solve_triangular(adjoint(lower(l_)), v);
    return values;
  }

  // If the small values need more work. A is then back in its place.
  [[nodiscard]] std::optional<Floor> floor_if_swamped(const std::vector<R>& values) const {
    if (a_.graph().assumes_typical_values()) return std::nullopt;
    const double resolved = std::max(-values.front(), values.back()) / tolerated_spread<R>();
    if (std::ranges::all_of(values, [&](double value) { return std::abs(value) >= resolved; }))
      return std::nullopt;
    // The diagonal bounds the floor from below.
    bool has_small_diagonal = false;
    for (std::size_t k = 0; k < diagonal_.size(); ++k)
      has_small_diagonal |=
          std::ldexp(double{std::abs(diagonal_[k])}, 2 * scaling_[k] - exponent_) < resolved;
    if (!has_small_diagonal) return std::nullopt;

    restore();
    const Exponents own = symmetric_exponents(a_);
    Floor floor{std::sqrt(largest_of(survey_squares(a_, Band::all(), norm(Norm::max, a_)).sums())),
                exponent_};
    for (std::size_t k = 0; k < own.size(); ++k)
      floor.exponent = std::min(floor.exponent, 2 * (scaling_[k] - own[k]));
    if (std::ldexp(floor.factor, floor.exponent - exponent_) >= resolved) return std::nullopt;
    return floor;
  }

  void require_workspace(int more_matrices) const {
    const TileStore::Shape shape{a_.rows, a_.rows, a_.tile(), sizeof(T)};
    require_memory(a_.graph(),
                   (small_modes_workspace + more_matrices) * shape.bytes_on_a_rank(a_.graph().machine().grid),
                   "the workspace for the small eigenvalues");
  }

  [[nodiscard]] PencilSpectrum<T> refine(const std::vector<R>& rough, Floor floor,
                                         const TileView<T>& v) const {
    // Midway, so that both ends of the spectrum are in range. C can exceed S A S by n / ε.
    constexpr int most_above = std::numeric_limits<R>::max_exponent - std::numeric_limits<R>::digits - 24;
    const int middle = std::max((exponent_ + floor.exponent) / 2, exponent_ - most_above);
    scale(middle);
    assign(0, l_, Band::strictly_upper());
    PencilSpectrum<T> spectrum = refine_small_modes(a_, l_, values_times_power(rough, exponent_ - middle), v,
                                                    std::ldexp(floor.factor, floor.exponent - middle));
    return {values_times_power(spectrum.values, middle), values_times_power(spectrum.scales, middle)};
  }

  TileView<T> a_;
  TileView<T> l_;
  Exponents scaling_;
  std::vector<T> diagonal_;  // of A
  int exponent_ = 0;
};

}  // namespace

template <Scalar T>
std::vector<Real<T>> pencil_values(const TileView<T>& a, const TileView<T>& b) {
  if (a.is_empty()) return {};
  return Pencil<T>(a, b).values();
}
TESSERA_INSTANTIATE(pencil_values);

template <Scalar T>
PencilSpectrum<T> pencil_vectors(const TileView<T>& a, const TileView<T>& b, const TileView<T>& v) {
  if (a.is_empty()) return {};
  return Pencil<T>(a, b).vectors(v);
}
TESSERA_INSTANTIATE(pencil_vectors);

}  // namespace tessera::detail
