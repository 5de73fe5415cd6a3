#pragma once

#include <fmt/core.h>

#include "cli/job.hpp"

namespace tessera::cli {

/// Which of the two a matrix is, up to rounding; Hermitian if it is both. Throws `invalid_input` if neither.
template <Scalar T>
Symmetry symmetry_of(const Job& job, const Matrix<T>& a) {
  if (!is_complex<T>) job.require_hermitian(a);
  const auto not_conjugate = is_complex<T> ? find_asymmetry(a, Symmetry::hermitian) : std::nullopt;
  if (!not_conjugate) return Symmetry::hermitian;
  const auto not_equal = find_asymmetry(a, Symmetry::symmetric);
  if (!not_equal) return Symmetry::symmetric;
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("the matrix is neither Hermitian, at entry ({}, {}), nor symmetric, at entry ({}, {}); "
                  "--lower or --upper reads one triangle",
                  not_conjugate->row + 1, not_conjugate->col + 1, not_equal->row + 1, not_equal->col + 1),
      not_conjugate->row + 1);
}

}  // namespace tessera::cli
