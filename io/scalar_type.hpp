// The choice among the four precisions, made at run time.
#pragma once

#include <complex>
#include <concepts>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera::io {

struct ScalarType {
  bool single = false;
  bool complex = false;

  /// As NumPy calls it.
  [[nodiscard]] constexpr std::string_view name() const {
    if (complex) return single ? "complex64" : "complex128";
    return single ? "float32" : "float64";
  }

  /// Calls `[]<Scalar T>() { ... }` with this type.
  template <class F>
  auto dispatch(const F& f) const {
    if (complex && single) return f.template operator()<std::complex<float>>();
    if (complex) return f.template operator()<std::complex<double>>();
    if (single) return f.template operator()<float>();
    return f.template operator()<double>();
  }
};

template <Scalar T>
inline constexpr ScalarType scalar_type{std::same_as<Real<T>, float>, is_complex<T>};

/// Rounds to T. A real T drops the imaginary part.
template <Scalar T>
T narrow(std::complex<double> value) {
  if constexpr (is_complex<T>) {
    return static_cast<T>(value);
  } else {
    return static_cast<T>(value.real());
  }
}

}  // namespace tessera::io
