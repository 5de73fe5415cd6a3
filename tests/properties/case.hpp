// Properties that hold for any shape, tile, grid and precision. RapidCheck draws the cases, and shrinks one
// that fails. The draws are the same in every run, unless RC_PARAMS asks for others, more or larger ones:
//
//   RC_PARAMS="seed=7 max_success=1000 max_size=300" test-properties
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstdint>
#include <functional>

#include "tests/support/contexts.hpp"
#include "tests/support/dense.hpp"

namespace tessera::test {

enum class Precision : std::uint8_t { float64, complex128, float32, complex64 };

enum class Pattern : std::uint8_t { full, sparse, banded, low_rank, graded, small_integers };

struct Case {
  Precision precision{};
  Index rows = 0;
  Index cols = 0;
  Index right_hand_sides = 0;
  Index tile = 1;
  // Of the second operand.
  Index other_tile = 1;
  Grid grid;
  Pattern pattern{};
  // −1, 0 or 1: near the bottom of the precision's range, near 1, or near the top.
  int magnitude = 0;
  unsigned seed = 0;
  // Bits for the property's options.
  unsigned choices = 0;

  [[nodiscard]] const Context& context() const;
  [[nodiscard]] bool is_complex() const;
  [[nodiscard]] double scale() const;
  [[nodiscard]] bool choice(int bit) const { return (choices >> bit & 1U) != 0; }
  [[nodiscard]] Triangle triangle() const { return choice(0) ? Triangle::upper : Triangle::lower; }

  // In the pattern, with entries up to about 1. Each `variant` is another matrix.
  [[nodiscard]] Dense entries(Index m, Index n, unsigned variant = 0) const;
  // Times the scale, and rounded to the precision.
  [[nodiscard]] Dense scaled(const Dense& a) const;

  [[nodiscard]] Dense matrix(Index m, Index n) const { return scaled(entries(m, n)); }
  // Equal to its own image under `mirror`.
  [[nodiscard]] Dense mirrored(Op mirror) const;
  [[nodiscard]] Dense rhs(Index m) const {
    return scaled(random(m, right_hand_sides, is_complex(), seed + 1));
  }

  // Tiles of zeros are never written.
  template <Scalar T>
  [[nodiscard]] Matrix<T> tiled(const Dense& a) const {
    std::vector<Entry<T>> nonzero;
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        if (a(i, j) != 0.0) nonzero.push_back({i, j, Dense::as<T>(a(i, j))});
      }
    }
    Matrix<T> result(context(), a.rows(), a.cols(), tile);
    result.add(nonzero);
    return result;
  }

  // The case's triangle, with NaNs in the other.
  template <Scalar T>
  [[nodiscard]] Matrix<T> half_tiled(const Dense& a) const {
    return tiled<T>(triangle_of(a, triangle(), not_a_number));
  }

  template <Scalar T>
  [[nodiscard]] Matrix<T> operand(const Dense& b) const {
    return b.on<T>(context(), other_tile);
  }
};

// In the 2-norm, by LAPACK. It is infinite if the rank is not full.
double condition_of(const Dense& a);

// Whether the precision leaves a solution or a determinant some digits.
template <Scalar T>
bool is_well_posed(const Dense& a) {
  return condition_of(a) * epsilon<T> < 1e-4;
}

template <Scalar T>
void expect_determinant_of(const Dense& a, LogDet<T> found) {
  const LogDet<Dense::Value> expected = log_det(a);
  const double bound = lapack_bound * (static_cast<double>(a.rows()) * epsilon<T> * condition_of(a) +
                                       epsilon<double> * std::abs(expected.log_abs));
  EXPECT_NEAR(found.log_abs, expected.log_abs, bound);
  EXPECT_LE(std::abs(Dense::Value(found.sign) - expected.sign), bound);
}

template <Scalar T>
void expect_product(const Dense& product, const Dense& a) {
  EXPECT_LT(scaled_residual<T>(product - a, norm(Norm::one, a)), lapack_bound);
}

// Collective. A failed expectation on any rank fails the case on all, so that all shrink it alike.
void check_cases(const std::function<void(const Case&)>& property);

// Takes `[]<Scalar T>(const Case&) { ... }`.
template <class Property>
void for_all(const Property& property) {
  check_cases([&](const Case& drawn) {
    switch (drawn.precision) {
      case Precision::float64: return property.template operator()<double>(drawn);
      case Precision::complex128: return property.template operator()<std::complex<double>>(drawn);
      case Precision::float32: return property.template operator()<float>(drawn);
      case Precision::complex64: return property.template operator()<std::complex<float>>(drawn);
    }
  });
}

}  // namespace tessera::test
