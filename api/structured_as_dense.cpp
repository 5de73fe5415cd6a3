#include "api/structured_as_dense.hpp"

#include <algorithm>
#include <cmath>

#include "algorithms/blas/copy.hpp"
#include "algorithms/structured/methods.hpp"
#include "api/description.hpp"
#include "tessera/arithmetic.hpp"
#include "tessera/solve.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// A result without digits is worth some seconds of each device's time, and one with too few a fraction of a
// second.
template <Scalar T>
bool is_worth_expanding(const Structured<T>& a, const StructuredOptions& options, const Accuracy& found,
                        bool may_need_pivoting) {
  if (options.method != Method::automatic || found.within_tolerance) return false;
  const Machine& machine = Internals::graph(a.context()).machine();
  const auto n = static_cast<double>(a.size());
  const double reach = (machine.on_gpu ? 65536 : 8192) * (has_no_digits(found.error_estimate) ? 1 : 0.25);
  const bool in_reach = n <= reach * std::cbrt(static_cast<double>(machine.devices));
  return (in_reach && dense_copies_fit<T>(machine, a.size())) ||
         (may_need_pivoting && expands_instead_of_pivoting(machine, Description<T>::of(a).given));
}

// The dense matrix may not fit beside the caller's others, and generators' entries may overflow.
bool only_stops_dense(const Error& error) {
  return error.kind() == ErrorKind::out_of_memory || error.kind() == ErrorKind::invalid_input;
}

// Of the rows as the structured methods scale them.
template <Scalar T>
double relative_residual(const Structured<T>& a, const Matrix<T>& dense, const Matrix<T>& x, Matrix<T> b) {
  Matrix<T> residual = b.clone();
  tessera::multiply<T>(-1, Op::none, dense, Op::none, x, 1, residual);
  double relative = 0;
  collective(a.context(), "solve", {same(b)}, [&] {
    const Exponents rows = Description<T>::of(a).level.rows.exponents(a.size());
    const Exponents cols = column_exponents(view(b), rows);
    scale_by_powers(rows, view(b), cols);
    scale_by_powers(rows, view(residual), cols);
    const std::vector<double> sizes = column_norms(view(b));
    relative = largest_ratio(column_norms(view(residual)), sizes);
  });
  return relative;
}

}  // namespace

bool is_dense(Method method) {
  return method != Method::automatic && method != Method::schur && method != Method::fft &&
         method != Method::pivoted;
}

template <Scalar T>
bool starts_dense(const Displacement<T>& t, Method method) {
  const Machine& machine = t.graph().machine();
  if (method != Method::automatic) return is_dense(method);
  return t.n > 0 && has_large_blocks(t) && t.n / t.stride <= machine.tuning.dense_blocks &&
         has_memory(t.graph(), bytes_of_dense_copies<T>(machine, t.n));
}
TESSERA_INSTANTIATE(starts_dense);

template <Scalar T>
StructuredLogDet<T> log_det_as_dense(const Structured<T>& a, const StructuredOptions& options) {
  const DenseLogDet<T> det = tessera::log_det(a.dense(), options.method);
  const Verdict verdict{det.method, det.singular ? no_bound : det.error_bound, det.singular};
  return {det,
          {det.method, verdict.estimate, verdict.passes(tolerance_for<T>(options, a.size())), det.singular}};
}
TESSERA_INSTANTIATE(log_det_as_dense);

template <Scalar T>
StructuredSolve solve_as_dense(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options) {
  const Matrix<T> dense = a.dense();
  Matrix<T> given = b.clone();
  const DenseSolve found = tessera::solve(dense, b, options.method);
  return {{found.method, found.error_bound, found.error_bound <= tolerance_for<T>(options, a.size()), false},
          relative_residual(a, dense, b, std::move(given))};
}
TESSERA_INSTANTIATE(solve_as_dense);

template <Scalar T>
StructuredLogDet<T> improved_log_det(const Structured<T>& a, const StructuredOptions& options,
                                     const FoundDeterminant<T>& det) {
  if (!is_worth_expanding(a, options, det, !det.definite)) return det;
  try {
    const StructuredLogDet<T> dense = log_det_as_dense(a, options);
    // Where neither has digits to vouch for, dense LU is the safer, unless the matrix needs no pivoting.
    if (det.definite && has_no_digits(dense.error_estimate)) return det;
    if (dense.error_estimate <= det.error_estimate) return dense;
  } catch (const Error& error) {
    if (!only_stops_dense(error)) throw;
  }
  return det;
}
TESSERA_INSTANTIATE(improved_log_det);

template <Scalar T>
bool improve_solution(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options,
                      StructuredSolve& report) {
  if (!is_worth_expanding(a, options, report, report.singular)) return false;
  try {
    Matrix<T> x = b.clone();
    const StructuredSolve dense = solve_as_dense(a, x, options);
    if (dense.error_estimate >= report.error_estimate) return false;
    collective(a.context(), "solve", {same(b)}, [&] { copy(view(x), view(b)); });
    report = dense;
    return true;
  } catch (const Error& error) {
    if (!only_stops_dense(error) && error.kind() != ErrorKind::singular) throw;
    return false;
  }
}
TESSERA_INSTANTIATE(improve_solution);

}  // namespace tessera::detail
