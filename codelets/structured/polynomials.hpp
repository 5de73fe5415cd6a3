// Products of polynomial matrices by FFT, inside a task's body.
#pragma once

#include <algorithm>

#include "codelets/entrywise/add.hpp"
#include "codelets/structured/fft.hpp"
#include "codelets/structured/fourier_operations.hpp"

namespace tessera::detail {

// The values of polynomials at the roots of unity of an even order, in scratch memory.
template <class Worker, Scalar T>
class PolynomialValues {
 public:
  PolynomialValues(Worker& worker, Index order, Index count)
      : worker_(worker),
        order_(order),
        values_(scratch_block<Spectral<T>>(worker, halved ? order / 2 + 1 : order, count)) {}

  void evaluate(Input<T> coefficients) const {
    if constexpr (halved) {
      assign_block(worker_, 0, real_rows(coefficients.rows, order_ - coefficients.rows));
      copy_block(worker_, coefficients, real_rows(0, coefficients.rows));
      real_fft(worker_, Fourier::forward, values_);
    } else {
      for_each_entry(worker_, values_, Band::all(),
                     Spread<T>{{.n = coefficients.rows}, coefficients, values_});
      fft(worker_, Fourier::forward, values_);
    }
  }

  // Gives the coefficients from `first` on.
  void interpolate(Index first, Block<T> coefficients) const {
    const double scale = 1 / static_cast<double>(order_);
    if constexpr (halved) {
      real_fft(worker_, Fourier::backward, values_);
      add_block(worker_, static_cast<T>(scale), real_rows(first, coefficients.rows), 0, coefficients);
    } else {
      fft(worker_, Fourier::backward, values_);
      const Input<Spectral<T>> wanted = part(values_, first, 0, coefficients.rows, values_.cols);
      for_each_entry(worker_, coefficients, Band::all(),
                     Collect<T>{{.n = wanted.rows, .scale = {scale, 0}}, wanted, coefficients});
    }
  }

  [[nodiscard]] Block<Spectral<T>> half(Side side) const {
    return part(values_, 0, side == Side::left ? 0 : values_.cols / 2, values_.rows, values_.cols / 2);
  }

 private:
  // Real polynomials need only half the roots. A GPU gains no time by that, and cuFFT's real transforms
  // leave a determinant several times the error of its complex ones.
  static constexpr bool halved = !is_complex<T> && std::same_as<Worker, cpu::Worker>;

  [[nodiscard]] Block<T> real_rows(Index first, Index count) const {
    return {{{first, 0}, count, values_.cols}, reinterpret_cast<T*>(values_.base), 2 * values_.ld};
  }

  Worker& worker_;
  Index order_;
  Block<Spectral<T>> values_;
};

// A column holds a polynomial's coefficients. `vectors` has row vectors of r polynomials side by side, and
// `matrices` two r × r matrices, by rows. The first half of the vectors are multiplied by the first matrix,
// the rest by the second. `products` gets the coefficients from `first` on.
template <class Worker, Scalar T>
void multiply_polynomials(Worker& worker, Index rank, Input<T> vectors, Input<T> matrices, Index first,
                          Block<T> products) {
  using Values = Input<Spectral<T>>;
  // Coefficients may wrap around, as long as they land before `first`.
  const Index least = std::max(vectors.rows + matrices.rows - 1 - first, first + products.rows);
  const Index length = 2 * fast_fft_length((least + 1) / 2);
  const PolynomialValues<Worker, T> x(worker, length, vectors.cols);
  const PolynomialValues<Worker, T> m(worker, length, matrices.cols);
  const PolynomialValues<Worker, T> y(worker, length, products.cols);
  x.evaluate(vectors);
  m.evaluate(matrices);

  const auto r = static_cast<int>(rank);
  for (const Side side : {Side::left, Side::right}) {
    for_each_entry(worker, Region{{}, y.half(side).rows, vectors.cols / (2 * rank)}, Band::all(),
                   Mix<Real<T>>{r, r, false, Values(m.half(side)), Values(x.half(side)), y.half(side)});
  }
  y.interpolate(first, products);
}

}  // namespace tessera::detail
