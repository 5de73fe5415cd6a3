// What the factorizations' public classes have in common.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/norms/column_stats.hpp"
#include "algorithms/norms/first_index.hpp"
#include "algorithms/solve/guarded_solver.hpp"
#include "api/call.hpp"

namespace tessera::detail {

// Checks the shape of B, and calls solve(B in the tiles of the factors).
template <Scalar T, class Solve>
void solve_in_place(const TileView<T>& factors, const TileView<T>& b, const Solve& solve) {
  require_square(factors, "the matrix");
  require_separate(factors, b);
  require_shape(b, factors.rows, b.cols, "the right-hand side");
  change_retiled(b, factors.tile(), solve);
}

// The members that Lu, Cholesky and Ldl share. `name` is the public call's. The solver may be null if the
// factors are not square, or have been moved from.
template <Scalar T>
void solve_with_factors(std::string_view name, const Matrix<T>& packed, GuardedSolver<T>* solver, Op op,
                        Matrix<T>& b, Safeguards safeguards) {
  collective(packed.context(), name, {same(packed), same(b), op, safeguards}, [&] {
    solve_in_place(view(packed), view(b), [&](const TileView<T>& x) { solver->solve(op, x, safeguards); });
  });
}

template <Scalar T>
Matrix<T> inverse_from_factors(std::string_view name, const Matrix<T>& packed, GuardedSolver<T>* solver,
                               Safeguards safeguards) {
  Matrix<T> result(packed.context(), packed.rows(), packed.cols(), packed.tile());
  collective(packed.context(), name, {same(packed), safeguards}, [&] {
    require_square(view(packed), "the matrix");
    solver->invert(view(result), safeguards);
  });
  return result;
}

// For one number that takes tasks to compute.
template <Scalar T, class Compute>
double ask_factors(std::string_view name, const Matrix<T>& packed, const Compute& compute) {
  double value = 0;
  collective(packed.context(), name, {same(packed)}, [&] {
    require_square(view(packed), "the matrix");
    value = compute();
  });
  return value;
}

template <Scalar T>
std::shared_ptr<GuardedSolver<T>> solver_with(Factors<T> factors, DiagonalScaling scaling, double norm) {
  return std::make_shared<GuardedSolver<T>>(std::move(factors), std::move(scaling), [norm] { return norm; });
}

// A new matrix with a triangle, or trapezoid, of `packed` and zeros elsewhere.
template <Scalar T>
Matrix<T> extract_triangle(const Context& context, const TileView<T>& packed, Triangle triangle,
                           Diagonal diagonal = Diagonal::stored) {
  Matrix<T> result(context, packed.rows, packed.cols, packed.tile());
  collective(context, "extract a factor", {same_matrix(packed.store->serial()), triangle}, [&] {
    copy(packed, view(result), Band::of(triangle, diagonal));
    if (diagonal == Diagonal::unit) assign(1, view(result), Band::diagonal());
  });
  return result;
}

}  // namespace tessera::detail
