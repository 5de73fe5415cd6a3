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
