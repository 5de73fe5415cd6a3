#include "tessera/solve.hpp"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/one_call.hpp"
#include "algorithms/solve/least_squares_solver.hpp"
#include "algorithms/solve/square_solver.hpp"
#include "api/call.hpp"
#include "codelets/movement/lower_tiles.hpp"
#include "tessera/arithmetic.hpp"
#include "tessera/qr.hpp"
#include "tiles/instantiate.hpp"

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
  require(method != Method::svd, "the method svd is for solves, not for determinants");
  require(method == Method::lu || method == Method::cholesky || method == Method::ldl,
          fmt::format("the method {} needs a structured matrix", name(method)));
  require_square(view(a), fmt::format("the matrix for the method {}", name(method)));
  return {method, method == Method::lu ? Symmetry::hermitian : symmetry_for(method, a)};
}

// Refinement makes dozens of passes over a tall matrix and its vectors. On one GPU they are far quicker in a
// few tiles, which are longer than a matrix may have whose partners are unknown.
template <Scalar T>
TileView<T> in_few_tiles(const TileView<T>& a, Index right_sides) {
  constexpr Index tile_entries = Index{1} << 24;
  constexpr double copies = 5;
  const Index width = std::max(a.cols, right_sides);
  const Index tiles = detail::ceil_div(a.rows * width, tile_entries);
  const bool has_room =
      copies * detail::volume(a.rows, width, sizeof(T)) < static_cast<double>(a.graph().machine().gpu_memory);
  if (a.is_empty() || !fits_single_call(a, 0) || !has_room || 2 * tiles > a.tile_rows()) return a;
  return copy_of(a, detail::aligned_length(detail::ceil_div(a.rows, tiles)));
}

template <Scalar T>
Matrix<T> solve_rectangular(const Matrix<T>& a, const Matrix<T>& b, DenseSolve* report) {
  const bool is_tall = a.rows() > a.cols();
  const Op op = is_tall ? Op::none : Op::adjoint;
  detail::ColumnStats check = measure_magnitudes(view(a), detail::Band::all(), "the matrix");
  const TileView<T> tall = in_few_tiles(with_op(op, view(a)), b.cols());
  const TileView<T> sides = retiled(view(b), tall.tile());
  check.finish();
  require_finite(sides, "the right-hand side");
  Matrix<T> x(a.context(), a.cols(), b.cols(), b.tile());
  if (!tall.is_empty())
    detail::LeastSquaresSolver<T>(tall, is_tall ? "column" : "row").solve(op, sides, view(x), report);
  return x;
}

template <Scalar T>
void require_right_side(const Matrix<T>& a, const Matrix<T>& b) {
  require_separate(view(a), view(b));
  require_shape(view(b), a.rows(), b.cols(), "the right-hand side");
}

// With some to spare for the factorization's own panels.
template <Scalar T>
bool has_room_for_copy(const TileView<T>& a) {
  return has_memory(a.graph(), 1.1 * a.store->shape().bytes_on_a_rank(a.graph().machine().grid));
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
    if (method == Method::svd) {
      result = static_cast<DenseSolve&&>(solve_by_svd(a, b));
      return;
    }
    require_right_side(a, b);
    const DenseMethod first = first_method(method, a);
    result.method = first.method;
    if (a.rows() != a.cols()) {
      b = solve_rectangular(a, b, &result);
    } else if (a.rows() > 0) {
      require_finite(view(b), "the right-hand side");
      result = detail::SquareSolver<T>(view(a), first).solve(view(b));
    }
  });
  return result;
}

template <Scalar T>
Matrix<T> least_squares(const Matrix<T>& a, const Matrix<T>& b) {
  std::optional<Matrix<T>> x;
  collective(a.context(), "least_squares", {same(a), same(b)}, [&] {
    require_right_side(a, b);
    x = a.rows() == a.cols() ? b.clone() : solve_rectangular(a, b, nullptr);
    if (a.rows() == a.cols()) solve(a, *x, Method::qr);
  });
  return std::move(x).value();  // NOLINT(bugprone-unchecked-optional-access): the call has set it
}
TESSERA_INSTANTIATE(least_squares);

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
