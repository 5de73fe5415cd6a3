// Computing with structured matrices.
#include "tessera/structured.hpp"

#include "algorithms/structured/balanced_product.hpp"
#include "algorithms/structured/determinant.hpp"
#include "algorithms/structured/schur.hpp"
#include "api/structured_call.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::collective;
using detail::Description;
using detail::require_valid;
using detail::same;
using detail::TileView;
using detail::view;

template <Scalar T>
StructuredLogDet<T> log_det(const Structured<T>& a, const StructuredOptions& options) {
  const Description<T>& held = Description<T>::of(a);
  const Index n = a.size();
  bool dense = false;
  detail::FoundDeterminant<T> det{{{}, detail::exact_by(options.method)}};
  collective(a.context(), "log_det", {same(a), same(options)}, [&] {
    require_valid(options);
    dense = starts_dense(held.given, options.method);
    if (n > 0 && !dense) det = structured_log_det(held, options);
  });
  if (dense) return detail::log_det_as_dense(a, options);
  return improved_log_det(a, options, with_columns_in_order(a, det));
}

template <Scalar T>
StructuredSolve solve(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options) {
  return detail::solve_by<T>(a, b, options, false, [&](const TileView<T>& sides) {
    return structured_solve(Description<T>::of(a), sides, options);
  });
}

template <Scalar T>
Matrix<T> multiply(const Structured<T>& a, const Matrix<T>& x) {
  const Description<T>& held = Description<T>::of(a);
  Matrix<T> result(a.context(), a.size(), x.cols(), x.tile());
  collective(a.context(), "multiply", {same(a), same(x)}, [&] {
    const TileView<T> operand = detail::checked_operand(a, x, "the second factor");
    if (operand.is_empty()) return;
    if (held.reversed) reverse_rows(operand);
    const TileView<T> product = balanced_product(held, operand);
    require_in_range(product, "the product");
    copy_vectors(product, view(result));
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
  std::vector<T> pivots;
  collective(a.context(), "schur_pivots", {same(a)}, [&] {
    if (a.size() == 0) return;
    // Only a whole rate leaves every bit as it is.
    const detail::BalancedDisplacement<T> t = held.at(std::round(held.grading.full));
    pivots = pivots_of_steps(t.matrix);
    for (Index i = 0; T & pivot : pivots) {
      pivot = detail::times_real_power(pivot, -t.rows(i) - t.cols(i));
      ++i;
    }
  });
  if (const std::optional<Index> index = detail::first_non_finite(pivots))
    throw Error(ErrorKind::overflow, "a pivot is too large for this precision", index);
  return pivots;
}
TESSERA_INSTANTIATE(schur_pivots);

}  // namespace tessera
