#pragma once

#include <complex>
#include <type_traits>

#include "codelets/number.hpp"

namespace tessera::detail {

template <Scalar T>
using Single = std::conditional_t<is_complex<T>, std::complex<float>, float>;

template <Scalar T, class Value>
TESSERA_KERNEL Number<T> converted(Value x) {
  if constexpr (is_complex<T>) {
    return {static_cast<Real<T>>(x.re), static_cast<Real<T>>(x.im)};
  } else {
    return static_cast<T>(x);
  }
}

}  // namespace tessera::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template name
#define TESSERA_INSTANTIATE_DOUBLE(function)            \
  template decltype(function<double>) function<double>; \
  template decltype(function<std::complex<double>>) function<std::complex<double>>

// For a function template whose first type is either precision, and whose second is double.
#define TESSERA_INSTANTIATE_MIXED(function)                               \
  template decltype(function<float, double>) function<float, double>;     \
  template decltype(function<double, double>) function<double, double>;   \
  template decltype(function<std::complex<float>, std::complex<double>>)  \
      function<std::complex<float>, std::complex<double>>;                \
  template decltype(function<std::complex<double>, std::complex<double>>) \
      function<std::complex<double>, std::complex<double>>
// NOLINTEND(bugprone-macro-parentheses)
