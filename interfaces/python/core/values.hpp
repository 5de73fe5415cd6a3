// Python's arrays and numbers as those of the C API.
#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>

#include <complex>
#include <cstdint>

#include "interfaces/python/core/call.hpp"

namespace tessera::python {

using Number = std::complex<double>;
using AnyArray = nb::ndarray<nb::ro>;
using HostArray = nb::ndarray<nb::ro, nb::device::cpu>;
using Integers = nb::ndarray<std::int64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline tessera_scalar scalar_of(Number x) { return {x.real(), x.imag()}; }
inline Number number_of(tessera_scalar x) { return {x.real, x.imag}; }

inline nb::dlpack::dtype dtype_of(tessera_precision precision) {
  if (precision == TESSERA_FLOAT32) return nb::dtype<float>();
  if (precision == TESSERA_FLOAT64) return nb::dtype<double>();
  return precision == TESSERA_COMPLEX64 ? nb::dtype<std::complex<float>>() : nb::dtype<Number>();
}

// A vector is a column. The entries of each row, or else of each column, must be adjacent.
template <class Array>
tessera_array array_of(const Array& a) {
  tessera_precision precision = TESSERA_FLOAT32;
  while (precision < TESSERA_COMPLEX128 && dtype_of(precision) != a.dtype()) ++precision;
  if (dtype_of(precision) != a.dtype() || a.ndim() < 1 || a.ndim() > 2)
    throw nb::type_error("a vector or a matrix of floating-point numbers is needed");
  const auto rows = static_cast<std::int64_t>(a.shape(0));
  const auto cols = static_cast<std::int64_t>(a.ndim() == 2 ? a.shape(1) : 1);
  if (a.size() == 0) return tessera_column_major(precision, a.data(), rows, cols, 0);
  // The stride of an axis of length 1 means nothing.
  const std::int64_t down = rows == 1 ? 0 : a.stride(0);
  const std::int64_t across = cols == 1 ? 0 : a.stride(1);
  if (rows == 1 || down == 1) return tessera_column_major(precision, a.data(), rows, cols, across);
  if (cols == 1 || across == 1) return tessera_row_major(precision, a.data(), rows, cols, down);
  throw nb::value_error("neither the rows nor the columns of the array are contiguous");
}

}  // namespace tessera::python
