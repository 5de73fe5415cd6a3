// Computing with structured matrices.
#include "tessera/structured.hpp"

#include <numeric>

#include "algorithms/distributed/permute.hpp"
#include "algorithms/solve/range.hpp"
#include "algorithms/structured/balanced_product.hpp"
#include "algorithms/structured/determinant.hpp"
#include "algorithms/structured/schur.hpp"
#include "algorithms/structured/solution.hpp"
#include "api/description.hpp"
#include "api/factors.hpp"
#include "api/structured_as_dense.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::collective;
using detail::Description;
using detail::Internals;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
detail::Agreed same(const Structured<T>& a) {
  return detail::same_matrix(Description<T>::of(a).serial);
}

detail::Agreed same(const StructuredOptions& options) {
  return {detail::Digest().add(options.method, options.tolerance, options.check),
          "the method, the tolerance or the check"};
}

void require_valid(const StructuredOptions& options) {
  detail::require(options.tolerance >= 0, "the tolerance must be a number, and not negative");
}

Accuracy exact_by(Method method) { return {method == Method::automatic ? Method::schur : method}; }

// A copy in the largest tiles, since its columns are handled whole.
template <Scalar T>
TileView<T> checked_operand(const Structured<T>& a, const Matrix<T>& x, const char* what) {
  detail::Graph& graph = Internals::graph(a.context());
  detail::require(&graph == &view(x).graph(), "the matrices belong to different contexts");
  require_shape(view(x), a.size(), x.cols(), what);
  require_finite(view(x), what);
  return copy_of(view(x), detail::largest_tile);
}

template <Scalar T>
void reverse_rows(const TileView<T>& x) {
  detail::Permutation reversal(static_cast<std::size_t>(x.rows));
  std::iota(reversal.rbegin(), reversal.rend(), 0);
  permute_rows(reversal, x);
}

}  // namespace

template <Scalar T>
StructuredLogDet<T> log_det(const Structured<T>& a, const StructuredOptions& options) {
  const Description<T>& held = Description<T>::of(a);
  const Index n = a.size();
  const bool dense = detail::is_dense(options.method);
  detail::FoundDeterminant<T> det{{{}, exact_by(options.method)}};
  collective(a.context(), "log_det", {same(a), same(options)}, [&] {
    require_valid(options);
    if (n > 0 && !dense) det = structured_log_det(Internals::graph(a.context()), held, options);
  });
  if (dense) return detail::log_det_as_dense(a, options);
  if (held.reversed && n / 2 % 2 == 1) det.sign = T{0} - det.sign;
  return detail::improved_log_det(a, options, det);
}

template <Scalar T>
StructuredSolve solve(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options) {
  const Description<T>& held = Description<T>::of(a);
  const bool dense = detail::is_dense(options.method);
  StructuredSolve report{exact_by(options.method)};
  std::optional<detail::ScaledSolution<T>> x;
  collective(a.context(), "solve", {same(a), same(b), same(options)}, [&] {
    require_valid(options);
    const TileView<T> sides = checked_operand(a, b, "the right-hand side");
    if (sides.rows == 0 || dense) return;
    const detail::StructuredSolution<T> found = structured_solve(held, sides, options);
    report = found.report;
    x = found.x;
  });
  if (dense) return detail::solve_as_dense(a, b, options);
  if (!x || detail::improve_solution(a, b, options, report)) return report;
  if (report.singular) throw Error(ErrorKind::singular, "the matrix is singular to working precision");
  collective(a.context(), "solve", {same(b)}, [&] {
    report.error_estimate += unscale_solution(x->rows, x->y, x->shifts);
    if (held.reversed) reverse_rows(x->y);
    copy(x->y, view(b));
  });
  return report;
}

template <Scalar T>
Matrix<T> multiply(const Structured<T>& a, const Matrix<T>& x) {
  const Description<T>& held = Description<T>::of(a);
  Matrix<T> result(a.context(), a.size(), x.cols(), x.tile());
  collective(a.context(), "multiply", {same(a), same(x)}, [&] {
    const TileView<T> operand = checked_operand(a, x, "the second factor");
    if (operand.is_empty()) return;
    if (held.reversed) reverse_rows(operand);
    const TileView<T> product = balanced_product(held, operand);
    require_in_range(product, "the product");
    copy(product, view(result));
  });
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TESSERA_INSTANTIATE_STRUCTURED(T)                                                     \
  template StructuredLogDet<T> log_det(const Structured<T>&, const StructuredOptions&);       \
  template StructuredSolve solve(const Structured<T>&, Matrix<T>&, const StructuredOptions&); \
  template Matrix<T> multiply(const Structured<T>&, const Matrix<T>&)
// NOLINTEND(bugprone-macro-parentheses)
TESSERA_INSTANTIATE_STRUCTURED(float);
TESSERA_INSTANTIATE_STRUCTURED(double);
TESSERA_INSTANTIATE_STRUCTURED(std::complex<float>);
TESSERA_INSTANTIATE_STRUCTURED(std::complex<double>);

template <Scalar T>
std::vector<T> schur_pivots(const Structured<T>& a) {
  const Description<T>& held = Description<T>::of(a);
  // Only a whole rate leaves every bit as it is.
  const detail::BalancedDisplacement<T> t = held.at(std::round(held.grading.full));
  std::vector<T> pivots;
  collective(a.context(), "schur_pivots", {same(a)}, [&] {
    if (a.size() == 0) return;
    const auto factors = factor_schur(Internals::graph(a.context()), *t.matrix, detail::StepForm::records,
                                      detail::Wanted::determinant);
    for (const detail::SchurPivot<T>& pivot : factors.pivots) {
      const Index i = std::ssize(pivots);
      pivots.push_back(detail::times_real_power(pivot.value, -t.rows(i) - t.cols(i)));
    }
  });
  if (const std::optional<Index> index = detail::first_non_finite(pivots))
    throw Error(ErrorKind::overflow, "a pivot is too large for this precision", index);
  return pivots;
}
TESSERA_INSTANTIATE(schur_pivots);

}  // namespace tessera
