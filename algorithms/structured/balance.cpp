#include "algorithms/structured/balance.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <numeric>
#include <span>

#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

constexpr double power_of_zero = -std::numeric_limits<double>::infinity();

// For each channel, the exponent of the largest of a generator's held entries, where those of block k are
// times 2^(k · rate).
template <Scalar T>
std::vector<double> largest_held_powers(const Displacement<T>& t, Index column, double rate) {
  // Without a rate, it first holds the sizes themselves.
  std::vector<double> largest(static_cast<std::size_t>(t.stride), rate == 0 ? 0 : power_of_zero);
  const T* value = t.g(column).data();
  for (Index k = t.held().first / t.stride; k < t.held().end / t.stride; ++k) {
    for (double& of_channel : largest) {
      const double size = largest_part(number(*value++));
      of_channel = std::max(of_channel, rate == 0 ? size : std::logb(size) + rate * static_cast<double>(k));
    }
  }
  for (double& power : largest) power = rate == 0 ? std::logb(power) : std::floor(power);
  return largest;
}

// For a stride of 1.
template <Scalar T>
double largest_power(const Displacement<T>& t, Index column, double rate) {
  return t.scattering().reduced(Reduction::max, largest_held_powers(t, column, rate).front());
}

double inverse_power(double power) { return std::isfinite(power) ? -power : 0; }

// Ordinary input is left as it is, which saves a copy.
double unless_moderate(double power) { return std::abs(power) > 8 ? power : 0; }

// For each pair of channels, the exponent of its largest entry in any block.
struct ChannelSizes {
  Index m;
  std::vector<double> powers;

  double& operator()(Index i, Index j) { return powers.begin()[i + j * m]; }

  // What brings each row's largest entry to 1, once the columns are scaled.
  std::vector<double> row_powers(const std::vector<double>& cols) {
    std::vector<double> rows;
    for (Index i = 0; i < m; ++i) {
      double largest = power_of_zero;
      for (Index j = 0; j < m; ++j) largest = std::max(largest, (*this)(i, j) + cols.begin()[j]);
      rows.push_back(inverse_power(largest));
    }
    return rows;
  }

  ChannelSizes transposed() {
    ChannelSizes result = *this;
    for (Index k = 0; k < m * m; ++k) result(k % m, k / m) = (*this)(k / m, k % m);
    return result;
  }
};

template <Scalar T>
ChannelSizes channel_sizes(const Displacement<T>& t, double rate) {
  const Index m = t.stride;
  ChannelSizes sizes{m, {}};
  for (Index j = 0; j < m; ++j)
    std::ranges::copy(largest_held_powers(t, j, rate), std::back_inserter(sizes.powers));
  for (Index i = 0; i < m; ++i) {
    for (Index j = 0; const double power : largest_held_powers(t, 3 * m + i, -rate)) {
      double& size = sizes(i, j++);
      size = std::max(size, power);
    }
  }
  t.scattering().reduce(Reduction::max, std::span(sizes.powers));
  return sizes;
}

// Divides the rows or the columns by their sums, and returns the most that this changed a power.
double normalize_lines(ChannelSizes& weights, bool rows, std::vector<double>& powers) {
  double change = 0;
  for (Index line = 0; line < weights.m; ++line) {
    const auto weight = [&](Index k) -> double& { return rows ? weights(line, k) : weights(k, line); };
    double sum = 0;
    for (Index k = 0; k < weights.m; ++k) sum += weight(k);
    if (sum == 0) continue;
    for (Index k = 0; k < weights.m; ++k) weight(k) /= sum;
    powers.begin()[line] -= std::log2(sum);
    change = std::max(change, std::abs(std::log2(sum)));
  }
  return change;
}

// Sinkhorn's iteration. Scaling by the largest entries alone would leave a result that depends on the units.
void equilibrate_channels(ChannelSizes sizes, std::vector<double>& rows, std::vector<double>& cols) {
  const Index m = sizes.m;
  rows = sizes.row_powers(std::vector<double>(static_cast<std::size_t>(m)));
  cols = sizes.transposed().row_powers(rows);
  ChannelSizes weights = sizes;
  for (Index k = 0; k < m * m; ++k)
    weights(k % m, k / m) = std::exp2(sizes(k % m, k / m) + rows.begin()[k % m] + cols.begin()[k / m]);
  for (Index sweeps = std::min<Index>((Index{1} << 25) / (m * m), 8192); sweeps > 0; --sweeps) {
    normalize_lines(weights, true, rows);
    if (normalize_lines(weights, false, cols) < 0.25) break;
  }
  const bool stays_hermitian = m > 1 && sizes.powers == sizes.transposed().powers;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (stays_hermitian) rows[i] = cols[i] = (rows[i] + cols[i]) / 2;
    rows[i] = std::round(rows[i]);
    cols[i] = std::round(cols[i]);
  }
}

std::vector<Index> groups_of(ChannelSizes sizes) {
  const Index m = sizes.m;
  std::vector<Index> groups(static_cast<std::size_t>(2 * m));
  std::iota(groups.begin(), groups.end(), 0);
  for (Index k = 0; k < m * m; ++k) {
    const Index of_row = groups.begin()[k % m];
    const Index of_col = groups.begin()[m + k / m];
    if (of_row != of_col && std::isfinite(sizes(k % m, k / m))) std::ranges::replace(groups, of_col, of_row);
  }
  if (std::ranges::count(groups, groups.front()) == 2 * m) groups.clear();
  return groups;
}

bool are_alike(const std::vector<double>& powers) {
  const auto [least, most] = std::ranges::minmax(powers);
  return most - least <= 3;
}

// `of_g` says how much of the rows' power goes to each column of general generators' G, and not to B.
template <Scalar T>
BalancedDisplacement<T> scaled_by(const Displacement<T>& a, const Powers& rows, const Powers& cols,
                                  const std::vector<double>& of_g = {}) {
  if (rows.are_zero() && cols.are_zero() && Powers{of_g}.are_zero()) return {a, rows, cols};
  Displacement<T> t = a.clone();
  const auto multiply_by_powers = [&](std::span<T> values, const Powers& powers, double more) {
    for (Index i = t.held().first; T & value : values) {
      if (value != T{0}) value = times_real_power(value, powers(i) + more);
      ++i;
    }
  };
  const auto differ_alike = [excess = rows(0) - cols(0)](double row, double col) {
    return row - col == excess;
  };
  t.hermitian =
      t.hermitian && rows.rate == 0 && std::ranges::equal(rows.channels, cols.channels, differ_alike);
  for (Index j = 0; j < std::ssize(of_g); ++j) {
    multiply_by_powers(t.g(j), rows, of_g.begin()[j] - rows.channels[0]);
    multiply_by_powers(t.b(j), cols, rows.channels[0] - of_g.begin()[j]);
  }
  if (t.structure == Structure::sylvester) {
    for (const Index j : {0, 1}) multiply_by_powers(t.b(j), cols, rows.channels.begin()[j]);
  } else if (t.structure == Structure::block_toeplitz) {
    for (Index j = 0; j < t.stride; ++j) {
      multiply_by_powers(t.g(j), rows, cols.channels.begin()[j]);
      multiply_by_powers(t.b(t.stride + j), cols, rows.channels.begin()[j]);
    }
  }
  return {t, rows, cols};
}

template <Scalar T>
BalancedDisplacement<T> balance_block_toeplitz(const Displacement<T>& a, Powers rows, Powers cols,
                                               double level) {
  const ChannelSizes sizes = channel_sizes(a, rows.rate);
  equilibrate_channels(sizes, rows.channels, cols.channels);
  if (are_alike(rows.channels) && are_alike(cols.channels)) {
    std::ranges::fill(rows.channels, unless_moderate(inverse_power(std::ranges::max(sizes.powers))));
    std::ranges::fill(cols.channels, 0);
  }
  for (double& power : rows.channels) power += level;
  BalancedDisplacement<T> result = scaled_by(a, rows, cols);
  result.groups = groups_of(sizes);
  return result;
}

// Both polynomials come near 1, however moderate, or the larger one's errors would fall on the other's rows.
template <Scalar T>
BalancedDisplacement<T> balance_sylvester(const Displacement<T>& a, Powers rows, const Powers& cols,
                                          double level) {
  rows.channels = {level + inverse_power(largest_power(a, 2, cols.rate)),
                   level + inverse_power(largest_power(a, 3, cols.rate))};
  return scaled_by(a, rows, cols);
}

// Each column of G comes near 1, and so does the largest term Gⱼ Bⱼᵀ. A term of zeros must not overflow.
template <Scalar T>
BalancedDisplacement<T> balance_general(const Displacement<T>& a, Powers rows, const Powers& cols,
                                        double level) {
  std::vector<double> sizes;
  double largest = power_of_zero;
  for (Index j = 0; j < a.rank; ++j) {
    sizes.push_back(largest_power(a, j, rows.rate));
    largest = std::max(largest, sizes.back() + largest_power(a, a.rank + j, cols.rate));
  }
  rows.channels = {level + unless_moderate(inverse_power(largest))};
  std::vector<double> of_g;
  for (Index j = 0; const double size : sizes) {
    of_g.push_back(std::isfinite(size)
                       ? unless_moderate(-size)
                       : rows.channels[0] -
                             unless_moderate(inverse_power(largest_power(a, a.rank + j, cols.rate))));
    ++j;
  }
  return scaled_by(a, rows, cols, of_g);
}

}  // namespace

long double Powers::sum(Index n) const {
  long double total = 0;
  for (Index channel = 0; const double power : channels) {
    const Index beside_cut = channel++ == 0 ? cut : n - cut;
    const auto count = static_cast<long double>(cut > 0 ? beside_cut : n / std::ssize(channels));
    total += count * power + count * (count - 1) / 2 * rate;
  }
  return total;
}

bool Powers::are_zero() const {
  return rate == 0 && std::ranges::all_of(channels, [](double power) { return power == 0; });
}

bool Powers::are_whole() const {
  const auto is_whole = [](double power) { return power == std::floor(power); };
  return is_whole(rate) && std::ranges::all_of(channels, is_whole);
}

Exponents Powers::exponents(Index n) const {
  Exponents all;
  if (are_zero()) return all;
  for (Index i = 0; i < n; ++i) all.push_back(static_cast<int>(std::floor((*this)(i))));
  return all;
}

template <Scalar T>
BalancedDisplacement<T> balance_at(const Displacement<T>& a, double rate, double level) {
  const Powers rows{.rate = rate, .cut = a.row_cut};
  const Powers cols{.rate = -rate};
  if (a.structure == Structure::block_toeplitz) return balance_block_toeplitz(a, rows, cols, level);
  return a.structure == Structure::sylvester ? balance_sylvester(a, rows, cols, level)
                                             : balance_general(a, rows, cols, level);
}
TESSERA_INSTANTIATE(balance_at);

template <Scalar T>
BalancedDisplacement<T> balance_rows(const Displacement<T>& a, const std::vector<double>& cols) {
  return scaled_by(a, {channel_sizes(a, 0).row_powers(cols)}, {cols});
}
TESSERA_INSTANTIATE(balance_rows);

template <Scalar T>
Displacement<T> scaled_like(const Displacement<T>& s, const BalancedDisplacement<T>& a) {
  return scaled_by(s, a.rows, a.cols).matrix;
}
TESSERA_INSTANTIATE(scaled_like);

}  // namespace tessera::detail
