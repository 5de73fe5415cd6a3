#pragma once

#include "codelets/number.hpp"

namespace tessera::detail::gpu {

template <std::floating_point R>
__device__ double squared_in_double(R x) {
  return double{x} * double{x};
}
template <class R>
__device__ double squared_in_double(Complex<R> x) {
  return squared_in_double(x.re) + squared_in_double(x.im);
}

// H = I − tau v vᴴ with Hᴴ [alpha; x] = [beta; 0] and v = [1; factor · x], as LAPACK's larfg has it. The
// column belongs to a matrix whose largest entry is near 1.
template <Scalar T>
struct Householder {
  // A sum of squares below this would lose digits, and is nothing beside such a matrix.
  static constexpr double negligible = sizeof(Real<T>) == 4 ? 1e-30 : 1e-290;

  __device__ Householder(Number<T> alpha, double squares_of_x) : beta(real_part(alpha)) {
    const double to_clear = squares_of_x + squared_in_double(alpha - Number<T>{beta});
    if (to_clear < negligible) return;
    const auto length = static_cast<Real<T>>(sqrt(to_clear + squared_in_double(beta)));
    beta = beta < 0 ? length : -length;
    const Number<T> gap = alpha - Number<T>{beta};
    factor = reciprocal(gap);
    tau = gap * Number<T>{-1 / beta};
  }

  Real<T> beta;
  Number<T> tau{};
  Number<T> factor{};
};

}  // namespace tessera::detail::gpu
