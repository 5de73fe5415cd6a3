// What the calls on structured matrices and on their factors share.
#pragma once

#include <functional>
#include <numeric>
#include <optional>

#include "algorithms/distributed/permute.hpp"
#include "algorithms/solve/range.hpp"
#include "algorithms/structured/solution.hpp"
#include "api/description.hpp"
#include "api/factors.hpp"
#include "api/structured_as_dense.hpp"

namespace tessera::detail {

template <Scalar T>
Agreed same(const Structured<T>& a) {
  return same_matrix(Description<T>::of(a).serial);
}

inline Agreed same(const StructuredOptions& options) {
  return {Digest().add(options.method, options.tolerance, options.check),
          "the method, the tolerance or the check"};
}

inline void require_valid(const StructuredOptions& options) {
  require(options.tolerance >= 0, "the tolerance must be a number, and not negative");
}

inline Accuracy exact_by(Method method) { return {method == Method::automatic ? Method::schur : method}; }

template <Scalar T>
void require_operand(const Structured<T>& a, const Matrix<T>& x, const char* what) {
  require(&Internals::graph(a.context()) == &view(x).graph(), "the matrices belong to different contexts");
  require_shape(view(x), a.size(), x.cols(), what);
  require_finite(view(x), what);
}

// A copy, tiled as vectors.
template <Scalar T>
TileView<T> checked_operand(const Structured<T>& a, const Matrix<T>& x, const char* what) {
  require_operand(a, x, what);
  const TileView<T> vectors = blank_vectors<T>(view(x).graph(), x.rows(), x.cols());
  copy_vectors(view(x), vectors);
  return vectors;
}

template <Scalar T>
void reverse_rows(const TileView<T>& x) {
  Permutation reversal(static_cast<std::size_t>(x.rows));
  std::iota(reversal.rbegin(), reversal.rend(), 0);
  permute_rows(reversal, x);
}

// From that of the Toeplitz matrix which a Hankel matrix is held as.
template <Scalar T>
FoundDeterminant<T> with_columns_in_order(const Structured<T>& a, FoundDeterminant<T> det) {
  if (Description<T>::of(a).reversed && a.size() / 2 % 2 == 1) det.sign = T{0} - det.sign;
  return det;
}

// B = A⁻¹ B, by a structured method's solutions, or by a dense one's where that is named or better.
template <Scalar T>
StructuredSolve solve_by(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options,
                         bool is_eliminated,
                         const std::function<StructuredSolution<T>(const TileView<T>&)>& solutions_for) {
  bool dense = false;
  StructuredSolve report{exact_by(options.method)};
  std::optional<ScaledSolution<T>> x;
  collective(a.context(), "solve", {same(a), same(b), same(options)}, [&] {
    require_valid(options);
    const TileView<T> sides = checked_operand(a, b, "the right-hand side");
    dense = !is_eliminated && starts_dense(Description<T>::of(a).given, options.method);
    if (sides.rows == 0 || dense) return;
    const StructuredSolution<T> found = solutions_for(sides);
    report = found.report;
    x = found.x;
  });
  if (dense) return solve_as_dense(a, b, options);
  if (!x || improve_solution(a, b, options, report)) return report;
  if (report.singular) throw Error(ErrorKind::singular, "the matrix is singular to working precision");
  collective(a.context(), "solve", {same(b)}, [&] {
    report.error_estimate += unscale_solution(x->rows, x->y, x->shifts);
    if (Description<T>::of(a).reversed) reverse_rows(x->y);
    copy_vectors(x->y, view(b));
  });
  return report;
}

}  // namespace tessera::detail
