// Computing with structured matrices.
#include "tessera/structured.hpp"

#include <array>
#include <numbers>
#include <numeric>

#include "algorithms/permute.hpp"
#include "algorithms/structured/methods.hpp"
#include "algorithms/structured/product.hpp"
#include "algorithms/structured/schur.hpp"
#include "algorithms/structured/whole_columns.hpp"
#include "api/description.hpp"
#include "api/factors.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::collective;
using detail::Description;
using detail::Exponents;
using detail::Internals;
using detail::negated;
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
  const TileView<T> result = detail::blank_matrix<T>(graph, x.rows(), x.cols(), detail::largest_tile);
  copy(view(x), result);
  return result;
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
  StructuredLogDet<T> det{{}, exact_by(options.method)};
  collective(a.context(), "log_det", {same(a), same(options)}, [&] {
    require_valid(options);
    if (n > 0) det = structured_log_det(Internals::graph(a.context()), held.core(), options);
  });
  const Index exponent =
      held.given.row_cut * held.exponents[0] + (n - held.given.row_cut) * held.exponents[1];
  det.log_abs += static_cast<double>(exponent) * std::numbers::ln2;
  if (held.reversed && n / 2 % 2 == 1) det.sign = T{0} - det.sign;
  return det;
}
template StructuredLogDet<float> log_det(const Structured<float>&, const StructuredOptions&);
template StructuredLogDet<double> log_det(const Structured<double>&, const StructuredOptions&);
template StructuredLogDet<std::complex<float>> log_det(const Structured<std::complex<float>>&,
                                                       const StructuredOptions&);
template StructuredLogDet<std::complex<double>> log_det(const Structured<std::complex<double>>&,
                                                        const StructuredOptions&);

template <Scalar T>
StructuredSolve solve(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options) {
  const Description<T>& held = Description<T>::of(a);
  StructuredSolve report{exact_by(options.method)};
  collective(a.context(), "solve", {same(a), same(b), same(options)}, [&] {
    require_valid(options);
    const TileView<T> x = checked_operand(a, b, "the right-hand side");
    if (x.rows == 0) return;
    const Exponents rows = negated(held.row_exponents());
    const Exponents cols = column_exponents(x, rows);
    scale_by_powers(rows, x, cols);
    report = structured_solve(held.core(), x, options);
    scale_by_powers({}, x, negated(cols));
    if (held.reversed) reverse_rows(x);
    require_in_range(x, "the solution");
    copy(x, view(b));
  });
  return report;
}
template StructuredSolve solve(const Structured<float>&, Matrix<float>&, const StructuredOptions&);
template StructuredSolve solve(const Structured<double>&, Matrix<double>&, const StructuredOptions&);
template StructuredSolve solve(const Structured<std::complex<float>>&, Matrix<std::complex<float>>&,
                               const StructuredOptions&);
template StructuredSolve solve(const Structured<std::complex<double>>&, Matrix<std::complex<double>>&,
                               const StructuredOptions&);

template <Scalar T>
Matrix<T> multiply(const Structured<T>& a, const Matrix<T>& x) {
  const Description<T>& held = Description<T>::of(a);
  Matrix<T> result(a.context(), a.size(), x.cols(), x.tile());
  collective(a.context(), "multiply", {same(a), same(x)}, [&] {
    const TileView<T> operand = checked_operand(a, x, "the second factor");
    if (operand.is_empty()) return;
    if (held.reversed) reverse_rows(operand);
    const Exponents cols = column_exponents(operand, {});
    scale_by_powers({}, operand, cols);
    const TileView<T> product = mapped(fast_product(operand.graph(), held.core()), operand);
    scale_by_powers(held.row_exponents(), product, negated(cols));
    require_in_range(product, "the product");
    copy(product, view(result));
  });
  return result;
}
template Matrix<float> multiply(const Structured<float>&, const Matrix<float>&);
template Matrix<double> multiply(const Structured<double>&, const Matrix<double>&);
template Matrix<std::complex<float>> multiply(const Structured<std::complex<float>>&,
                                              const Matrix<std::complex<float>>&);
template Matrix<std::complex<double>> multiply(const Structured<std::complex<double>>&,
                                               const Matrix<std::complex<double>>&);

template <Scalar T>
std::vector<T> schur_pivots(const Structured<T>& a) {
  const Description<T>& held = Description<T>::of(a);
  std::vector<T> pivots;
  collective(a.context(), "schur_pivots", {same(a)}, [&] {
    if (a.size() == 0) return;
    pivots = factor_schur(Internals::graph(a.context()), held.core(), detail::StepForm::records,
                          detail::Wanted::determinant)
                 .pivots;
  });
  for (std::size_t i = 0; const int exponent : held.row_exponents()) {
    pivots[i] = detail::times_power_of_two(pivots[i], exponent);
    ++i;
  }
  if (const std::optional<Index> index = detail::first_non_finite(pivots))
    throw Error(ErrorKind::overflow, "a pivot is too large for this precision", index);
  return pivots;
}
TESSERA_INSTANTIATE(schur_pivots);

}  // namespace tessera
