#pragma once

#include <optional>
#include <type_traits>
#include <utility>

#include "bench/problem.hpp"
#include "bench/stopwatch.hpp"

namespace tessera::bench {

/// Times `decompose(Matrix<T>)` on copies of the problem's matrix, and checks each result with `residual`.
template <Scalar T, class Decompose, class Residual>
Timing time_decomposition(Problem<T>& problem, const Stopwatch& stopwatch, Decompose decompose,
                          Residual residual) {
  Matrix<T> a(problem.context(), 0, 0);
  std::optional<std::invoke_result_t<Decompose, Matrix<T>>> result;
  const auto restore = [&] {
    result.reset();
    a = problem.matrix().clone();
  };
  return stopwatch.time(
      {restore, [&] { result.emplace(decompose(std::move(a))); }, [&] { return residual(*result); }});
}

/// Times `factorize(Matrix<T>)` on copies of the problem's matrix. Unless `with_solve`, the solve with its
/// result only checks the factors, after the clock has stopped.
template <Scalar T, class Factorize>
Timing time_factorization(Problem<T>& problem, const Stopwatch& stopwatch, Factorize factorize,
                          bool with_solve = false) {
  Matrix<T> a(problem.context(), 0, 0);
  Matrix<T> x(problem.context(), 0, 0);
  std::optional<std::invoke_result_t<Factorize, Matrix<T>>> factors;
  const auto restore = [&] {
    factors.reset();
    x = problem.probes();
    a = problem.matrix().clone();
  };
  const auto work = [&] {
    factors.emplace(factorize(std::move(a)));
    // A large random matrix is singular to single precision, by its condition number, and the peers go on.
    if constexpr (std::same_as<Real<T>, float> && requires { factors->set_safeguards(Safeguards::off); })
      factors->set_safeguards(Safeguards::off);
    if (with_solve) factors->solve(x);
  };
  const auto residual = [&] {
    if (!with_solve) factors->solve(x);
    return problem.solve_residual(x);
  };
  return stopwatch.time({restore, work, residual});
}

}  // namespace tessera::bench
