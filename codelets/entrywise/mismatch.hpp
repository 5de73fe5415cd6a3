// The measure for summarize_columns that compares a matrix with its mirror image.
#pragma once

#include <cmath>
#include <limits>

#include "codelets/entrywise/entries.hpp"

namespace tessera::detail {

// How far rounding can have moved an entry from its mirror image.
struct Rounding {
  double relative = 0;    // to the scale of its row and column, from arithmetic
  double absolute = 0;    // from arithmetic in which the matrix's largest entries cancelled
  double last_place = 0;  // of numbers with fixed decimals
  double last_digit = 0;  // of numbers with fixed significant digits, relative to the first

  // What the rest of the matrix excuses counts only while it is small at the entry's own scale.
  [[nodiscard]] TESSERA_KERNEL bool explains(double difference, double size, double scale) const {
    const double arithmetic = std::fmax(relative * scale, std::fmin(absolute, 1e-6 * scale));
    if (difference <= arithmetic) return true;
    const double digit = last_digit == 0 ? 0 : last_digit * std::pow(10.0, std::floor(std::log10(size)));
    return difference <= arithmetic + std::fmin(std::fmax(last_place, digit), 2e-3 * scale);
  }
};

// Infinite where a and b differ by more than rounding.
template <Scalar T>
struct Mismatch {
  Entries<const T> a;
  Entries<const T> b;
  const double* row_scales;
  const double* col_scales;
  Rounding rounding;
  TESSERA_KERNEL double operator()(Index i, Index j) const {
    const Number<T> x = a(i, j);
    const Number<T> y = b(i, j);
    const double size = std::fmax(largest_part(x), largest_part(y));
    const double scale = std::fmin(row_scales[i] * col_scales[j], std::numeric_limits<double>::max());
    return rounding.explains(largest_part(x - y), size, scale) ? 0 : std::numeric_limits<double>::infinity();
  }
};

}  // namespace tessera::detail
