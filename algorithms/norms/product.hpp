#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <span>
#include <utility>

#include "tessera/types.hpp"

namespace tessera::detail {

// A product of any number of finite factors. An integer exponent keeps it in range, and its error grows
// with the number of factors but not with its logarithm.
class Product {
 public:
  template <Scalar T>
  void multiply_by(T factor) {
    mantissa_ = take_exponent(mantissa_ * take_exponent(std::complex<double>(factor)));
  }

  // The same, but it takes the exponent out only now and then.
  template <Scalar T>
  void multiply_by_all(std::span<const T> factors) {
    std::conditional_t<is_complex<T>, std::complex<double>, double> run = 1;
    for (const T factor : factors) {
      const auto longer = run * static_cast<decltype(run)>(factor);
      const double size = std::abs(std::real(longer)) + std::abs(std::imag(longer));
      if (size > 1e-200 && size < 1e200) {
        run = longer;
      } else {
        multiply_by(std::exchange(run, factor));
      }
    }
    multiply_by(run);
  }

  void divide_by_powers_of_two(std::span<const int> exponents) {
    for (const int exponent : exponents) exponent_ -= exponent;
  }

  void square_magnitude() {
    mantissa_ = std::norm(mantissa_);
    exponent_ *= 2;
  }

  // For a product that only rounding has moved off the real axis.
  void make_real() { mantissa_ = std::copysign(std::abs(mantissa_), mantissa_.real()); }

  template <Scalar T>
  [[nodiscard]] LogDet<T> as_log_det() const {
    const double size = std::abs(mantissa_);
    if (size == 0) return {T{0}, -std::numeric_limits<double>::infinity()};
    const double log_abs = std::log(size) + static_cast<double>(exponent_) * std::numbers::ln2;
    if constexpr (is_complex<T>) {
      return {static_cast<T>(mantissa_ / size), log_abs};
    } else {
      return {static_cast<T>(mantissa_.real() / size), log_abs};
    }
  }

 private:
  std::complex<double> take_exponent(std::complex<double> value) {
    if (value == 0.0 || !std::isfinite(value.real()) || !std::isfinite(value.imag())) return value;
    const int exponent = std::ilogb(std::max(std::abs(value.real()), std::abs(value.imag())));
    exponent_ += exponent;
    return {std::ldexp(value.real(), -exponent), std::ldexp(value.imag(), -exponent)};
  }

  std::complex<double> mantissa_ = 1;
  Index exponent_ = 0;
};

}  // namespace tessera::detail
