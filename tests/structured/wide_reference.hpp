// References in extended precision, whose own errors are 2000 times smaller than double precision's.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <span>
#include <vector>

#include "tests/support/dense.hpp"

namespace tessera::test {

using Wide = long double;
using WideComplex = std::complex<Wide>;

// Of det over exp(exact).
template <Scalar T>
double error_of_log(LogDet<T> det, WideComplex exact) {
  const Wide phase = std::arg(WideComplex(det.sign) * std::polar(Wide{1}, -exact.imag()));
  return static_cast<double>(std::hypot(det.log_abs - exact.real(), phase));
}

// Elimination with partial pivoting on the n rows of [A B], which leaves A⁻¹ B in place of B. Returns log det
// A.
template <class Value>
WideComplex eliminate_wide(std::vector<std::vector<Value>>& rows) {
  const Index n = std::ssize(rows);
  const Index width = n == 0 ? 0 : std::ssize(rows[0]);
  const auto subtract = [&](Index i, Index k, Index first) {
    Value* row = rows[i].data();
    const Value* pivot = rows[k].data();
    const Value multiplier = row[k] / pivot[k];
    for (Index j = first; j < width; ++j) row[j] -= multiplier * pivot[j];
  };
  WideComplex log_det = 0;
  for (Index k = 0; k < n; ++k) {
    const auto best = std::ranges::max_element(rows.begin() + k, rows.end(), {},
                                               [=](const auto& row) { return std::abs(row[k]); });
    log_det += std::log(WideComplex(best == rows.begin() + k ? (*best)[k] : -(*best)[k]));
    std::swap(*best, rows[k]);
    for (Index i = k + 1; i < n; ++i) subtract(i, k, k + 1);
  }
  for (Index k = n - 1; k >= 0; --k) {
    for (Index i = 0; i < k; ++i) subtract(i, k, n);
    for (Index j = n; j < width; ++j) rows[k][j] /= rows[k][k];
  }
  return log_det;
}

// Of a positive definite Toeplitz matrix, by Durbin's recursion.
inline Wide definite_log_det(std::span<const double> column) {
  const Index n = std::ssize(column);
  const double* t = column.data();
  std::vector<Wide> predictor(n);
  Wide* a = predictor.data();
  Wide variance = t[0];
  Wide sum = static_cast<Wide>(n) * std::log(variance);
  for (Index k = 1; k < n; ++k) {
    Wide misfit = t[k];
    for (Index j = 1; j < k; ++j) misfit -= a[j] * t[k - j];
    const Wide reflection = a[k] = misfit / variance;
    for (Index i = 1, j = k - 1; i <= j; ++i, --j) {
      const Wide first = a[i] - reflection * a[j];
      a[j] -= reflection * a[i];
      a[i] = first;
    }
    variance *= 1 - reflection * reflection;
    sum += static_cast<Wide>(n - k) * std::log1p(-reflection * reflection);
  }
  return sum;
}

}  // namespace tessera::test
