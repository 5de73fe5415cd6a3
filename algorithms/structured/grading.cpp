#include "algorithms/structured/grading.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The logarithm to base 2 of a size that depends on the rate, and its derivative.
struct LogSize {
  double power = -std::numeric_limits<double>::infinity();
  double slope = 0;
};

// Of a sum of terms, each of which grows at its own slope.
LogSize total_at(double rate, const std::vector<LogSize>& terms) {
  LogSize total;
  for (const LogSize& term : terms) total.power = std::max(total.power, term.power + rate * term.slope);
  if (!std::isfinite(total.power)) return total;
  double sum = 0;
  for (const LogSize& term : terms) {
    const double share = std::exp2(term.power + rate * term.slope - total.power);
    sum += share;
    total.slope += share * term.slope;
  }
  return {total.power + std::log2(sum), total.slope / sum};
}

// Adds terms for the sizes of a generator's blocks, whose k-th lies `direction` · k shifts below the
// diagonal. Far from it, neighbours share a term. With `repeats`, each block counts as often as the matrix
// holds it.
template <Scalar T>
void add_terms(const Displacement<T>& t, Index column, double direction, bool repeats,
               std::vector<LogSize>& terms) {
  const Index m = t.stride;
  const Index blocks = t.n / m;
  const RowRange held{t.held().first / m, t.held().end / m};
  const T* value = t.g(column).data();
  std::vector<double> moments;  // for each term, its size, and that times its mean k
  for (Index first = 0, end = 1; first < blocks; first = end, end = std::min(end + 1 + end / 256, blocks)) {
    double sum = 0;
    double time = 0;
    for (Index k = std::max(first, held.first); k < std::min(end, held.end); ++k) {
      double size = 0;
      for (Index i = 0; i < m; ++i) size += largest_part(number(*value++));
      if (repeats) size *= static_cast<double>(blocks - k);
      sum += size;
      time += size * static_cast<double>(k);
    }
    moments.insert(moments.end(), {sum, time});
  }
  t.scattering().reduce(Reduction::sum, std::span(moments));
  for (std::size_t k = 0; k < moments.size(); k += 2) {
    if (moments[k] > 0) terms.push_back({std::log2(moments[k]), direction * moments[k + 1] / moments[k]});
  }
}

// The 1-norm of a matrix that is scaled to keep its determinant, as a function of the rate. Its logarithm is
// convex.
class GradedNorm {
 public:
  template <Scalar T>
  explicit GradedNorm(const Displacement<T>& t)
      : structure_(t.structure), n_(static_cast<double>(t.n)), cut_(static_cast<double>(t.row_cut)) {
    const bool repeats = t.structure == Structure::block_toeplitz;
    lists_.resize(static_cast<std::size_t>(repeats ? 1 : 2 * t.rank));
    for (Index j = 0; j < 2 * t.rank; ++j) {
      if (repeats && j >= t.stride && j < 3 * t.stride) continue;  // the unit vectors
      add_terms(t, j, j < t.rank ? 1 : -1, repeats, lists_.begin()[repeats ? 0 : j]);
    }
  }

  [[nodiscard]] LogSize at(double rate) const {
    if (structure_ == Structure::block_toeplitz) return total_at(rate, lists_[0]);
    if (structure_ == Structure::sylvester) {
      const LogSize f = total_at(rate, lists_[2]);
      const LogSize g = total_at(rate, lists_[3]);
      const double of_f = cut_ / n_;
      const double of_determinant = of_f * (n_ - cut_);
      return {of_f * f.power + (1 - of_f) * g.power + of_determinant * rate,
              of_f * f.slope + (1 - of_f) * g.slope + of_determinant};
    }
    std::vector<LogSize> products;
    for (std::size_t j = 0; 2 * j < lists_.size(); ++j) {
      const LogSize g = total_at(rate, lists_[j]);
      const LogSize b = total_at(rate, lists_[j + lists_.size() / 2]);
      products.push_back({g.power + b.power, g.slope + b.slope});
    }
    return total_at(0, products);
  }

 private:
  Structure structure_;
  double n_;
  double cut_;
  std::vector<std::vector<LogSize>> lists_;
};

// The point nearest to `from` at which a condition holds, as it does from there up to `to`.
template <class Condition>
double first_where(double from, double to, double precision, const Condition& holds) {
  while (std::abs(to - from) > precision) {
    const double middle = (from + to) / 2;
    (holds(middle) ? to : from) = middle;
  }
  return to;
}

// A diagonal whose ends differ by less than this power is not worth a rounding.
constexpr double slight_grading = 4;

// The least norm need not be reached, as for a triangular matrix. So this stops where it has nearly ceased to
// fall.
double flattest_rate(const GradedNorm& norm, double start, double shifts) {
  constexpr double steepest = 4096;
  const double direction = norm.at(0).slope > 0 ? -1 : 1;
  const double flat = 0.25 / shifts;
  const auto is_flat = [&](double rate) { return direction * norm.at(rate).slope > -flat; };
  if (is_flat(direction * slight_grading / shifts) || !is_flat(direction * steepest)) return start;
  const double rate = first_where(0, direction * steepest, flat / 4, is_flat);
  // A whole rate rounds nothing.
  const double whole = direction * std::ceil(direction * (start + rate) - flat);
  return std::abs(norm.at(whole - start).slope) <= 4 * flat ? whole : start + rate;
}

}  // namespace

// The channels' units and the rate bear on each other, and far diagonals may have underflowed at the rate 0.
// So the rate is found again until it stays.
template <Scalar T>
Balancings<T> balancings_of(const Displacement<T>& a) {
  Balancings<T> result{a, balance_at(a), {}};
  const Index blocks = a.n / a.stride;
  if (blocks < 2) return result;
  const auto shifts = static_cast<double>(blocks);
  double& full = result.grading.full;
  for (int round = 0; round < 8; ++round) {
    const GradedNorm norm(result.at(full).matrix);
    const double before = std::exchange(full, flattest_rate(norm, full, shifts));
    if (full == 0) return result;
    const double twice_least = norm.at(full - before).power + 1;
    const double gentle = first_where(
        0, full, 0.1 / shifts, [&](double rate) { return norm.at(rate - before).power <= twice_least; });
    result.grading.gentle = std::abs(gentle) * shifts > slight_grading ? gentle : 0;
    if (full == before) break;
  }
  return result;
}
TESSERA_INSTANTIATE(balancings_of);

}  // namespace tessera::detail
