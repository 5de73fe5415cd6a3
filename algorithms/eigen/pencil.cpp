#include "algorithms/eigen/pencil.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "algorithms/blas/copy.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/eigen/congruence.hpp"
#include "algorithms/eigen/hermitian_eigen.hpp"
#include "algorithms/eigen/perturb.hpp"
#include "algorithms/eigen/small_modes.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/norms/scaling.hpp"
#include "codelets/entrywise/entry_operations.hpp"
#include "codelets/lapack/potrf.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Of the largest entry in each column of S A S, which itself may be out of range. Zeros have none.
template <Scalar T>
std::vector<std::optional<int>> scaled_exponents(const TileView<T>& a, const Exponents& scaling) {
  std::vector<std::optional<int>> exponents;
  for (const double biased : measure_exponents(a, SharedArray(scaling)).largest()) {
    const int exponent = static_cast<int>(biased) - exponent_bias + scaling[exponents.size()];
    exponents.push_back(biased == 0 ? std::nullopt : std::optional(exponent));
  }
  return exponents;
}

// Submits a step of inverse iteration with L Lᴴ. Returns the squared lengths after each of its two solves.
template <Scalar T>
std::array<ColumnStats, 2> probe_inverse(const TileView<T>& l) {
  const TileView<T> x = random_matrix<T>(l.graph(), l.rows, 1, l.tile());
  solve_triangular(lower(l), x);
  ColumnStats halfway = measure_squares(x, Band::all(), 1);
  solve_triangular(adjoint(lower(l)), x);
  return {std::move(halfway), measure_squares(x, Band::all(), 1)};
}

// Rounding lets Cholesky finish on half of all singular matrices. With a diagonal near 1, their smallest
// eigenvalue is then a few ε, which the probe finds.
template <Scalar T>
void require_regular(const TileView<T>& l, std::array<ColumnStats, 2> probe) {
  const double halfway = probe[0].sums().front();
  if (halfway / probe[1].sums().front() > 16 * double{std::numeric_limits<Real<T>>::epsilon()}) return;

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

// A's place holds C / 2^exponent at first. A itself is kept above L, but for its diagonal.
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

  Pencil(const TileView<T>& a, const Metric<T>& metric)
      : a_(a), l_(metric.l), diagonal_(blank_like<T>(a)), scaling_(metric.scaling) {
    mirror_lower(a_, Symmetry::hermitian);
    columns_ = scaled_exponents(a_, scaling_);
    exponent_ = std::ranges::max(columns_).value_or(0);
    copy(a_, l_, Band::strictly_upper());
    copy(a_, diagonal_, Band::diagonal());
    std::array<ColumnStats, 2> probe = probe_inverse(l_);
    reduce();
    require_regular(l_, std::move(probe));
  }

  std::vector<R> values() {
    const std::vector<R> values = hermitian_values(a_);
    const std::optional<Floor> floor = floor_if_swamped(values);
    if (!floor) return values_times_power(values, exponent_);
    require_workspace(1);
    reduce();
    const Eigenpairs<T> rough = rough_pairs(choose_all);
    restore();
    return refine(rough.values, *floor, rough.vectors).values;
  }

  PencilPairs<T> vectors(const Choose<R>& choose) {
    // Refining needs every vector.
    const Eigenpairs<T> rough = rough_pairs([&](const std::vector<R>& values) {
      return may_be_swamped(values) ? choose_all(values) : choose_scaled(choose, exponent_)(values);
    });
    PencilSpectrum<T> spectrum{values_times_power(rough.values, exponent_), {}};
    if (const std::optional<Floor> floor = floor_if_swamped(rough.values)) {
      require_workspace(0);
      spectrum = refine(rough.values, *floor, rough.vectors);
    }
    const IndexRange chosen = choose(spectrum.values);
    const TileView<T> v = columns_in({chosen.first - rough.first, chosen.count}, rough.vectors);
    scale_by_powers(scaling_, v, {});
    return {{std::move(spectrum.values), chosen.first, v}, std::move(spectrum.scales)};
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
    copy(diagonal_, a_, Band::diagonal());
    mirror_lower(adjoint(a_), Symmetry::hermitian);
  }

  [[nodiscard]] Eigenpairs<T> rough_pairs(const Choose<R>& choose) const {
    Eigenpairs<T> pairs = hermitian_vectors(a_, choose);
    solve_triangular(adjoint(lower(l_)), pairs.vectors);
    return pairs;
  }

  [[nodiscard]] static double least_resolved(const std::vector<R>& values) {
    return std::max(-values.front(), values.back()) / tolerated_spread<R>();
  }

  [[nodiscard]] bool may_be_swamped(const std::vector<R>& values) const {
    if (a_.graph().assumes_typical_values()) return false;
    const double resolved = least_resolved(values);
    // The floor is at least the square of a column's largest entry, over the matrix's.
    const auto is_weak = [&](std::optional<int> column) {
      return column && std::ldexp(1.0, 2 * (*column - exponent_)) < resolved;
    };
    return std::ranges::any_of(values, [&](double value) { return std::abs(value) < resolved; }) &&
           std::ranges::any_of(columns_, is_weak);
  }

  // If the small values need more work. A is then back in its place.
  [[nodiscard]] std::optional<Floor> floor_if_swamped(const std::vector<R>& values) const {
    if (!may_be_swamped(values)) return std::nullopt;
    restore();
    const Exponents own = symmetric_exponents(a_);
    Floor floor{std::sqrt(largest_of(measure_squares(a_, Band::all(), norm(Norm::max, a_)).sums())),
                exponent_};
    for (std::size_t k = 0; k < own.size(); ++k)
      floor.exponent = std::min(floor.exponent, 2 * (scaling_[k] - own[k]));
    if (std::ldexp(floor.factor, floor.exponent - exponent_) >= least_resolved(values)) return std::nullopt;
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
  TileView<T> diagonal_;  // of A
  Exponents scaling_;
  std::vector<std::optional<int>> columns_;  // as from scaled_exponents
  int exponent_ = 0;
};

}  // namespace

template <Scalar T>
Metric<T> factor_metric(const TileView<T>& b) {
  const Metric<T> metric{diagonal_exponents(b), b};
  scale_by_powers(metric.scaling, b, metric.scaling, Band::lower());
  factor_cholesky(b);
  return metric;
}
TESSERA_INSTANTIATE(factor_metric);

// A row of L is as long as the root of B's diagonal entry.
template <Scalar T>
Metric<T> copy_metric(const TileView<T>& l, const Exponents& scaling, Index tile) {
  const TileView<T> own = blank_matrix<T>(l.graph(), l.rows, l.cols, tile);
  copy(l, own, Band::lower());
  Exponents rows = column_exponents(adjoint(own), {});
  scale_by_powers(rows, own, {}, Band::lower());
  Exponents rest;
  for (const double square : measure_squares(adjoint(own), Band::upper(), 1).sums())
    rest.push_back(-std::ilogb(square) / 2);
  scale_by_powers(rest, own, {}, Band::lower());
  return {sum_of(sum_of(std::move(rest), rows), scaling), own};
}
TESSERA_INSTANTIATE(copy_metric);

template <Scalar T>
std::vector<Real<T>> pencil_values(const TileView<T>& a, const Metric<T>& metric) {
  if (a.is_empty()) return {};
  return Pencil<T>(a, metric).values();
}
TESSERA_INSTANTIATE(pencil_values);

template <Scalar T>
PencilPairs<T> pencil_vectors(const TileView<T>& a, const Metric<T>& metric, const Choose<Real<T>>& choose) {
  if (a.is_empty()) return {hermitian_vectors(a), {}};
  return Pencil<T>(a, metric).vectors(choose);
}
TESSERA_INSTANTIATE(pencil_vectors);

}  // namespace tessera::detail
