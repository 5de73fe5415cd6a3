#include "algorithms/structured/methods.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <optional>
#include <utility>

#include "algorithms/copy.hpp"
#include "algorithms/product.hpp"
#include "algorithms/structured/check.hpp"
#include "algorithms/structured/pivoted.hpp"
#include "algorithms/structured/product.hpp"
#include "algorithms/structured/schur.hpp"
#include "algorithms/structured/whole_columns.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
constexpr double epsilon_of = std::numeric_limits<Real<T>>::epsilon();

// The riders are overwritten with T⁻¹ times them.
template <Scalar T>
Elimination<T> eliminate_by(Method method, Graph& graph, const Displacement<T>& t, Wanted wanted,
                            const std::optional<Tile<T>>& riders) {
  if (method == Method::pivoted) return eliminate_pivoted(graph, t, wanted, riders);
  const StepForm form = method == Method::fft ? StepForm::polynomials : StepForm::records;
  SchurResult<T> factors = factor_schur(graph, t, form, riders ? Wanted::inverse_too : wanted);
  LinearMap<T> inverse;
  if (factors.inverse) inverse = fast_product(graph, *std::move(factors.inverse));
  if (riders) {
    const Tile<T> solved = scratch_tile<T>(graph, riders->home(), riders->rows, riders->cols);
    inverse(*riders, solved);
    geadd({}, 1, solved, 0, *riders);
  }
  Product determinant;
  determinant.multiply_by_all<T>(factors.pivots);
  return {determinant.as_log_det<T>(), inverse};
}

// Riding along is more accurate than the inverse's generators are, but costs O(n²) a column.
constexpr Index most_riding = 7;

template <Scalar T>
TileView<T> solved_by_riding(const Displacement<T>& t, const TileView<T>& b) {
  const TileView<T> x = blank_matrix<T>(b.graph(), b.rows, b.cols, b.tile());
  for (Index j = 0; j < b.cols; j += most_riding) {
    const Index cols = std::min(most_riding, b.cols - j);
    const Tile<T> riders = join_columns(part(b, 0, j, b.rows, cols));
    eliminate_pivoted<T>(b.graph(), t, Wanted::determinant, riders);
    deal_columns(riders, part(x, 0, j, b.rows, cols));
  }
  return x;
}

// From the fastest to the safest.
template <Scalar T>
std::vector<Method> methods_to_try(const Machine& machine, const Displacement<T>& t, Method chosen) {
  if (chosen != Method::automatic) return {chosen};
  const Index break_even = t.rank * (machine.on_gpu ? 1 << 17 : 1 << 11);
  if (t.n >= break_even) return {Method::fft, Method::schur, Method::pivoted};
  return {Method::schur, Method::pivoted};
}

// Eliminates with right-hand sides riding along. The first of them is the probe.
template <Scalar T>
class CheckedElimination {
 public:
  struct Attempt {
    Elimination<T> elimination;
    Accuracy accuracy;
    TileView<T> solutions;
    double residual = std::numeric_limits<double>::infinity();
    double doubt = residual;  // what the tolerance applies to
  };

  CheckedElimination(const Displacement<T>& t, const TileView<T>& riders, const StructuredOptions& options)
      : t_(t),
        riders_(riders),
        product_(fast_product(riders.graph(), t)),
        methods_(methods_to_try(riders.graph().machine(), t, options.method)),
        tolerance_(options.tolerance > 0 ? options.tolerance : default_tolerance(t.n, epsilon_of<T>)),
        checks_(options.check || options.method == Method::automatic) {
    fill_probe(probe_of(riders));
  }

  [[nodiscard]] const LinearMap<T>& product() const { return product_; }

  // The first attempt within the tolerance, or else the best.
  [[nodiscard]] Attempt run(Wanted wanted) const {
    std::optional<Attempt> best;
    for (const Method method : methods_) {
      // A breakdown of one method without pivoting is a breakdown of both.
      if (method == Method::schur && method != methods_.front() && !best) continue;
      std::optional<Attempt> next = attempt_unless_broken(method, wanted);
      if (next && (!best || next->doubt < best->doubt || has_no_digits(best->doubt))) best = std::move(next);
      if (best && best->accuracy.within_tolerance) break;
    }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the last attempt gives one or throws
    return std::move(best).value();
  }

 private:
  static TileView<T> probe_of(const TileView<T>& riders) { return part(riders, 0, 0, riders.rows, 1); }

  [[nodiscard]] std::optional<Attempt> attempt_unless_broken(Method method, Wanted wanted) const {
    try {
      return attempt(method, wanted);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::zero_pivot || method == methods_.back()) throw;
      return std::nullopt;
    }
  }

  [[nodiscard]] Attempt attempt(Method method, Wanted wanted) const {
    Graph& graph = riders_.graph();
    const Tile<T> whole = join_columns(riders_);
    Attempt result{eliminate_by<T>(method, graph, t_, wanted, whole),
                   {method, std::numeric_limits<double>::infinity(), false, true},
                   blank_matrix<T>(graph, riders_.rows, riders_.cols, riders_.tile())};
    if (result.elimination.determinant.sign == T{0}) return result;
    deal_columns(whole, result.solutions);
    result.accuracy = {method, std::numeric_limits<double>::quiet_NaN()};
    if (!checks_) return result;

    const Residual<T> left = residual_of(product_, probe_of(result.solutions), probe_of(riders_));
    result.residual = left.relative;
    const bool pivoted = method == Method::pivoted;
    double visible = visible_error(left.relative, t_.n);
    if (visible > tolerance_ && !has_no_digits(visible)) {
      // The probe may be nearly at right angles to a null vector. Its residual is not, and will not shrink.
      const TileView<T> correction =
          pivoted ? solved_by_riding(t_, left.columns) : mapped(result.elimination.inverse, left.columns);
      const double remaining = residual_of(product_, correction, left.columns).relative;
      if (has_no_digits(remaining)) visible = remaining;
    }
    const double estimate = std::max(visible, hidden_error(pivoted, t_.n, epsilon_of<T>));
    // A solution does not depend on the product of the pivots.
    result.doubt = wanted == Wanted::determinant ? estimate : visible;
    const bool hopeless = has_no_digits(visible);
    result.accuracy = {method, estimate, result.doubt <= tolerance_ && !hopeless, hopeless && pivoted};
    return result;
  }

  const Displacement<T>& t_;
  TileView<T> riders_;
  LinearMap<T> product_;
  std::vector<Method> methods_;
  double tolerance_;
  bool checks_;
};

// Corrects X for as long as that halves its residual, and returns the last one.
template <Scalar T>
double refine(const LinearMap<T>& t, const LinearMap<T>& inverse, const TileView<T>& b, TileView<T>& x) {
  Residual<T> residual = residual_of(t, x, b);
  for (bool improving = true; improving && residual.relative > 8 * epsilon_of<T>;) {
    const TileView<T> corrected = mapped(inverse, residual.columns);
    add(1, x, 1, corrected);
    const Residual<T> next = residual_of(t, corrected, b);
    improving = next.relative < residual.relative / 2;
    if (next.relative < residual.relative) std::tie(x, residual) = std::pair(corrected, next);
  }
  return residual.relative;
}

template <Scalar T>
void require_workspace(const Graph& graph, const Displacement<T>& t, bool transforms) {
  const double copies = transforms ? 16 : 4;
  require_memory(graph, copies * static_cast<double>(t.generators.size()) * sizeof(T),
                 fmt::format("eliminating a structured matrix of order {}", t.n));
}

}  // namespace

template <Scalar T>
StructuredLogDet<T> structured_log_det(Graph& graph, const Displacement<T>& t,
                                       const StructuredOptions& options) {
  const bool checks = options.check || options.method == Method::automatic;
  require_workspace(graph, t, checks || options.method == Method::fft);
  if (!checks) {
    const LogDet<T> det =
        eliminate_by<T>(options.method, graph, t, Wanted::determinant, std::nullopt).determinant;
    return {det, {options.method, std::numeric_limits<double>::quiet_NaN(), true, det.sign == T{0}}};
  }
  const auto best = CheckedElimination<T>(t, blank_matrix<T>(graph, t.n, 1, largest_tile), options)
                        .run(Wanted::determinant);
  return {best.elimination.determinant, best.accuracy};
}
TESSERA_INSTANTIATE(structured_log_det);

template <Scalar T>
StructuredSolve structured_solve(const Displacement<T>& t, const TileView<T>& b,
                                 const StructuredOptions& options) {
  require_workspace(b.graph(), t, true);
  const Index riding = b.cols <= most_riding ? b.cols : 0;
  const TileView<T> riders = blank_matrix<T>(b.graph(), t.n, 1 + riding, largest_tile);
  copy(part(b, 0, 0, t.n, riding), part(riders, 0, 1, t.n, riding));

  const CheckedElimination<T> elimination(t, riders, options);
  const auto best = elimination.run(Wanted::inverse_too);
  if (best.accuracy.singular) throw Error(ErrorKind::singular, "the matrix is singular to working precision");
  TileView<T> x = riding > 0 ? part(best.solutions, 0, 1, t.n, riding) : mapped(best.elimination.inverse, b);
  double residual = refine(elimination.product(), best.elimination.inverse, b, x);
  // The inverse's generators can lose the square of the condition number, and then refinement fails too.
  const bool far_behind_probe = residual * residual > std::min(best.residual, 0.01);
  if (riding == 0 && best.accuracy.method == Method::pivoted && far_behind_probe) {
    x = solved_by_riding(t, b);
    residual = residual_of(elimination.product(), x, b).relative;
  }
  copy(x, b);
  return {best.accuracy, residual};
}
TESSERA_INSTANTIATE(structured_solve);

}  // namespace tessera::detail
