#include "tessera/solve.hpp"

#include <fmt/core.h>

#include <utility>

#include "algorithms/solve/least_squares_solver.hpp"
#include "algorithms/solve/square_solver.hpp"
#include "api/call.hpp"
#include "tessera/arithmetic.hpp"

namespace tessera {

using detail::collective;
using detail::DenseMethod;
using detail::require;
using detail::same;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
Symmetry symmetry_for(Method method, const Matrix<T>& a) {
  const std::optional<Position> place = find_asymmetry(a, Symmetry::hermitian);
  if (!place) return Symmetry::hermitian;
  if (is_complex<T> && method == Method::ldl && !find_asymmetry(a, Symmetry::symmetric))
    return Symmetry::symmetric;
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("the method {} needs a {} matrix, and entry ({}, {}) does not match its mirror image; "
                  "symmetrize fills in one triangle from the other",
                  name(method), is_complex<T> ? "Hermitian" : "symmetric", place->row + 1, place->col + 1),
      place->row + 1);
}

template <Scalar T>
DenseMethod first_method(Method method, const Matrix<T>& a) {
  if (method == Method::automatic) return {a.rows() == a.cols() ? Method::lu : Method::qr};
  if (method == Method::qr) return {method};
  require(method == Method::lu || method == Method::cholesky || method == Method::ldl,
          fmt::format("the method {} needs a structured matrix", name(method)));
  require_square(view(a), fmt::format("the matrix for the method {}", name(method)));
  return {method, method == Method::lu ? Symmetry::hermitian : symmetry_for(method, a)};
}

template <Scalar T>
DenseSolve solve_rectangular(const TileView<T>& a, const TileView<T>& b, const TileView<T>& x) {
  require_finite(a, "the matrix");
  require_finite(b, "the right-hand side");
  if (a.is_empty()) return {Method::qr};
  if (a.rows > a.cols) return detail::LeastSquaresSolver<T>(a, "column").solve(Op::none, b, x);
  return detail::LeastSquaresSolver<T>(adjoint(a), "row").solve(Op::adjoint, b, x);
}

// With some to spare for the factorization's own panels.
template <Scalar T>
bool has_room_for_copy(const TileView<T>& a) {
  return 1.1 * a.store->shape().bytes_on_a_rank(a.graph().machine().grid) <=
         static_cast<double>(memory_left(a.graph()));
}

template <Scalar T>
DenseLogDet<T> dense_log_det(const Matrix<T>& matrix, Method method, bool may_overwrite) {
  DenseLogDet<T> det;
  collective(matrix.context(), "log_det", {same(matrix), method, may_overwrite}, [&] {
    const TileView<T> a = view(matrix);
    require_square(a, "the matrix");
    const DenseMethod first = first_method(method, matrix);
    det.method = first.method;
    if (a.is_empty()) return;
    det = may_overwrite && !has_room_for_copy(a) ? log_det_in_place(a, first)
                                                 : detail::SquareSolver<T>(a, first).log_det();
  });
  return det;
}

}  // namespace

template <Scalar T>
DenseSolve solve(const Matrix<T>& a, Matrix<T>& b, Method method) {
  DenseSolve result;
  collective(a.context(), "solve", {same(a), same(b), method}, [&] {
    require_separate(view(a), view(b));
    require_shape(view(b), a.rows(), b.cols(), "the right-hand side");
    const DenseMethod first = first_method(method, a);
    if (a.rows() != a.cols()) {
      Matrix<T> x(a.context(), a.cols(), b.cols(), b.tile());
      result = solve_rectangular(view(a), view(b), view(x));
      b = std::move(x);
    } else {
      require_finite(view(b), "the right-hand side");
      result =
          a.rows() == 0 ? DenseSolve{first.method} : detail::SquareSolver<T>(view(a), first).solve(view(b));
    }
  });
  return result;
}

template <Scalar T>
DenseLogDet<T> log_det(const Matrix<T>& a, Method method) {
  return dense_log_det(a, method, false);
}

template <Scalar T>
DenseLogDet<T> log_det(Matrix<T>&& a, Method method) {
  const Matrix<T> taken = std::move(a);
  return dense_log_det(taken, method, true);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TESSERA_INSTANTIATE_SOLVE(T)                               \
  template DenseSolve solve(const Matrix<T>&, Matrix<T>&, Method); \
  template DenseLogDet<T> log_det(const Matrix<T>&, Method);       \
  template DenseLogDet<T> log_det(Matrix<T>&&, Method)
// NOLINTEND(bugprone-macro-parentheses)

TESSERA_INSTANTIATE_SOLVE(float);
TESSERA_INSTANTIATE_SOLVE(double);
TESSERA_INSTANTIATE_SOLVE(std::complex<float>);
TESSERA_INSTANTIATE_SOLVE(std::complex<double>);

}  // namespace tessera
