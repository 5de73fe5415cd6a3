// The dense methods of `det` and `solve`. They equilibrate, so that bad scaling is not taken for singularity.
#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "cli/commands/symmetry.hpp"
#include "cli/job.hpp"
#include "tessera/cholesky.hpp"
#include "tessera/ldl.hpp"
#include "tessera/lu.hpp"
#include "tessera/qr.hpp"

namespace tessera::cli {

template <class Factors>
std::optional<Index> zero_pivot_of(const Factors& factors) {
  if constexpr (requires { factors.zero_pivot(); }) return factors.zero_pivot();
  if constexpr (requires { factors.dependent_column(); }) return factors.dependent_column();
  return std::nullopt;
}

template <Scalar T>
struct SquareSolver {
  template <class Factors>
  explicit SquareSolver(Factors factors)
      : det(factors.log_det()),
        rcond(det.sign == T{0} ? 0 : factors.rcond()),
        zero_pivot(zero_pivot_of(factors)),
        solve([kept = std::make_shared<Factors>(std::move(factors))](Matrix<T>& b) { kept->solve(b); }) {}

  [[nodiscard]] bool singular() const {
    return zero_pivot || rcond < std::numeric_limits<Real<T>>::epsilon();
  }

  LogDet<T> det;
  double rcond;
  std::optional<Index> zero_pivot;
  std::function<void(Matrix<T>&)> solve;
};

template <Scalar T>
SquareSolver<T> factorize_square(Job& job, Matrix<T> a) {
  if (job.arguments().method == "cholesky") {
    job.set_method("cholesky");
    job.require_hermitian(a);
    return job.timed(
        [&] { return SquareSolver<T>(cholesky(std::move(a), Triangle::lower, Scaling::equilibrate)); });
  }
  if (job.arguments().method == "qr") {
    job.set_method("qr");
    return job.timed([&] { return SquareSolver<T>(qr(std::move(a), Scaling::equilibrate)); });
  }
  if (job.arguments().method == "ldl") {
    job.set_method("ldl");
    const LdlOptions options{.symmetry = symmetry_of(job, a), .scaling = Scaling::equilibrate};
    return job.timed([&] { return SquareSolver<T>(ldl(std::move(a), options)); });
  }
  job.set_method("lu");
  return job.timed([&] { return SquareSolver<T>(lu(std::move(a), Scaling::equilibrate)); });
}

}  // namespace tessera::cli
