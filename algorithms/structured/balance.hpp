// Diagonal scalings that keep a matrix's structure. Fourier transforms err by a share of the largest entry,
// so without them the units of one channel, or of the unknown of a polynomial, would drown the rest.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "algorithms/norms/scaling.hpp"
#include "algorithms/structured/displacement.hpp"
#include "codelets/number.hpp"

namespace tessera::detail {

template <Scalar T>
T times_power_of_two(T x, int exponent) {
  return std::bit_cast<T>(scaled(number(x), exponent));
}

// x · 2^power, which rounds only if the power has a fraction.
template <Scalar T>
T times_real_power(T x, long double power) {
  if (x == T{0}) return x;
  const long double whole = std::clamp(std::floor(power), -1e6L, 1e6L);
  if (whole == power) return times_power_of_two(x, static_cast<int>(whole));
  using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  const double fraction = std::exp2(static_cast<double>(power - std::floor(power)));
  return static_cast<T>(times_power_of_two(Wide(x), static_cast<int>(whole)) * fraction);
}

// The logarithms to base 2 of a diagonal's entries: a power for each channel, and `rate` more with each
// shift. The channels take turns, or else meet at a cut, where the shifts start again.
struct Powers {
  std::vector<double> channels{0};
  double rate = 0;
  Index cut = 0;

  [[nodiscard]] long double operator()(Index i) const {
    const Index count = std::ssize(channels);
    const Index channel = cut > 0 ? Index{i >= cut} : i % count;
    const Index shifts = cut > 0 ? i - channel * cut : i / count;
    return channels.begin()[channel] + rate * static_cast<long double>(shifts);
  }
  [[nodiscard]] long double sum(Index n) const;
  [[nodiscard]] bool are_zero() const;
  [[nodiscard]] bool are_whole() const;
  // Rounded down.
  [[nodiscard]] Exponents exponents(Index n) const;
};

// 2^rows · A · 2^cols
template <Scalar T>
struct BalancedDisplacement {
  Displacement<T> matrix;
  Powers rows;
  Powers cols;
  // If the channels fall into groups that no entry joins: the group of each row channel, and then of each
  // column channel. A group's rows can trade powers with its columns.
  std::vector<Index> groups{};

  [[nodiscard]] bool is_exact() const { return rows.are_whole() && cols.are_whole(); }
};

// Multiplies what lies k shifts below the diagonal by 2^(k · rate), and brings the channels' entries near
// 2^level. Ordinary input is shared, not copied.
template <Scalar T>
BalancedDisplacement<T> balance_at(const Displacement<T>& a, double rate = 0, double level = 0);

// With these powers for the columns' channels of a block Toeplitz matrix, and the rows' to match.
template <Scalar T>
BalancedDisplacement<T> balance_rows(const Displacement<T>& a, const std::vector<double>& cols);

// A block Toeplitz matrix, with the powers that have balanced another.
template <Scalar T>
Displacement<T> scaled_like(const Displacement<T>& s, const BalancedDisplacement<T>& a);

}  // namespace tessera::detail
