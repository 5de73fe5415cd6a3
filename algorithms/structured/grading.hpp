// Which geometric diagonal to balance a matrix with.
#pragma once

#include "algorithms/structured/balance.hpp"

namespace tessera::detail {

// Rates for `balance_at`. They are 0 where the diagonal would stay near 1.
struct Grading {
  double full = 0;    // gives the least norm for the determinant, as in Hadamard's bound
  double gentle = 0;  // gives twice that norm. A triangular matrix's solutions grow at about this rate
};

// A matrix, and the ways to balance it.
template <Scalar T>
struct Balancings {
  Displacement<T> given;
  BalancedDisplacement<T> level;  // at the rate 0
  Grading grading;

  [[nodiscard]] BalancedDisplacement<T> at(double rate) const {
    return rate == 0 ? level : balance_at(given, rate);
  }
};

template <Scalar T>
Balancings<T> balancings_of(const Displacement<T>& a);

}  // namespace tessera::detail
