#include "io/builtin/spread.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "fft/transforms.hpp"

namespace tessera::io {
namespace {

// Where each row or column comes from, and what it is multiplied by.
template <class Value>
struct Scramble {
  Scramble(std::size_t n, Index stream, std::uint64_t seed) : sources(n), signs(n) {
    std::iota(sources.begin(), sources.end(), 0);
    for (std::size_t i = 0; i < n; ++i) {
      const double uniform = (random_entry(static_cast<Index>(i), 2 * stream, seed).real() + 1) / 2;
      std::swap(sources[i],
                sources[std::min(i, static_cast<std::size_t>(uniform * static_cast<double>(i + 1)))]);
      const auto any = narrow<Value>(random_entry(static_cast<Index>(i), 2 * stream + 1, seed));
      signs[i] = any / std::abs(any);
    }
  }

  std::vector<std::size_t> sources;
  std::vector<Value> signs;
};

// Entry m is the mean of s(k) exp(2 π i k m / n).
std::vector<std::complex<double>> transformed_singular_values(std::size_t n, std::uint64_t seed) {
  constexpr double smallest = 1e-4;
  const double spacing = n > 1 ? (1 - smallest) / static_cast<double>(n - 1) : 0;
  const Scramble<double> order(n, 0, seed);
  std::vector<std::complex<double>> values(n);
  for (std::size_t k = 0; k < n; ++k)
    values[k] =
        order.signs[k] * (1 - spacing * static_cast<double>(order.sources[k])) / static_cast<double>(n);
  // Portable, so that ranks on different CPUs round alike.
  detail::portable::transform_columns<double>({.forward = false}, {values.data(), n, 1, n});
  return values;
}

}  // namespace

// The Hartley matrix H has entries (cos + sin)(2 π p k / n) / √n. So entry (p, q) of H diag(s) H is the mean
// of s(k) (cos(2 π k (p − q) / n) + sin(2 π k (p + q) / n)), which takes two values of one transform.
template <Scalar T>
Blocks<T> spread_blocks(Index order, std::uint64_t seed) {
  using Value = std::conditional_t<is_complex<T>, std::complex<double>, double>;
  const auto n = static_cast<std::size_t>(order);
  return blocks_of<T>([n, means = transformed_singular_values(n, seed), rows = Scramble<Value>(n, 1, seed),
                       cols = Scramble<Value>(n, 2, seed)](Index i, Index j) {
    const auto row = static_cast<std::size_t>(i);
    const auto col = static_cast<std::size_t>(j);
    const std::size_t p = rows.sources[row];
    const std::size_t q = cols.sources[col];
    const double entry =
        means[p >= q ? p - q : p + n - q].real() + means[p + q < n ? p + q : p + q - n].imag();
    return rows.signs[row] * entry * cols.signs[col];
  });
}

template Blocks<float> spread_blocks(Index, std::uint64_t);
template Blocks<double> spread_blocks(Index, std::uint64_t);
template Blocks<std::complex<float>> spread_blocks(Index, std::uint64_t);
template Blocks<std::complex<double>> spread_blocks(Index, std::uint64_t);

}  // namespace tessera::io
