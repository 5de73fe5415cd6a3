#pragma once

#include <cmath>
#include <complex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "bench/problem.hpp"
#include "bench/stopwatch.hpp"

namespace tessera::bench {

struct PeerTiming {
  std::string name;
  std::string setup;  ///< What was chosen for it, if anything.
  Timing timing;
  std::string version{};  ///< Of the library that was loaded, if it tells.
};

template <Scalar T>
struct Contest {
  /// For real numbers.
  double (*flops)(double n);
  Timing (*tessera)(Problem<T>&, const Stopwatch&);
  PeerTiming (*peer)(Problem<T>&, const Stopwatch&);
  /// In units of the precision's epsilon.
  double (*residual_bound)(double n) = [](double n) { return 16 * std::sqrt(n); };
  bool grows_with_blocks = false;  ///< Its flops are for blocks of 1.
};

struct Operation {
  std::string_view name;
  std::string_view matrix;  ///< The built-in matrix that it runs on.
  std::tuple<Contest<float>, Contest<double>, Contest<std::complex<float>>, Contest<std::complex<double>>>
      contests;
};

/// From a class template with Contest's members as static functions.
template <template <Scalar> class Bench>
constexpr Operation operation(std::string_view name, std::string_view matrix) {
  const auto contest = []<class T>(T) {
    Contest<T> result{Bench<T>::flops, Bench<T>::tessera, Bench<T>::peer};
    if constexpr (requires { Bench<T>::residual_bound; }) result.residual_bound = Bench<T>::residual_bound;
    result.grows_with_blocks = requires { Bench<T>::grows_with_blocks; };
    return result;
  };
  return {
      name,
      matrix,
      {contest(float{}), contest(double{}), contest(std::complex<float>{}), contest(std::complex<double>{})}};
}

extern const Operation chol_operation, lu_operation, qr_operation, ldl_operation, ldl_no_pivot_operation,
    bidiag_operation, solve_operation, solve_mixed_operation, det_operation, gemm_operation;
extern const Operation schur_operation, fft_operation, pivoted_operation, auto_operation,
    auto_solve_operation, solve_again_operation;
extern const Operation eig_operation, eig_lowest_operation, eig_values_operation, svd_operation,
    svd_values_operation, polar_operation;

inline std::vector<const Operation*> operations() {
  return {&chol_operation,         &lu_operation,         &qr_operation,         &ldl_operation,
          &ldl_no_pivot_operation, &bidiag_operation,     &solve_operation,      &solve_mixed_operation,
          &det_operation,          &gemm_operation,       &eig_operation,        &eig_lowest_operation,
          &eig_values_operation,   &svd_operation,        &svd_values_operation, &polar_operation,
          &schur_operation,        &fft_operation,        &pivoted_operation,    &auto_operation,
          &auto_solve_operation,   &solve_again_operation};
}

}  // namespace tessera::bench
