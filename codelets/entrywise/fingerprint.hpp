// Pseudorandom integers that stand for entries. Their sums are exact, and so the same in any order.
#pragma once

#include <cstdint>
#include <cstring>

#include "codelets/entrywise/entries.hpp"

namespace tessera::detail {

TESSERA_KERNEL inline std::uint64_t stirred(std::uint64_t state, double x) {
  const double without_negative_zero = x + 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &without_negative_zero, sizeof bits);
  state = (state + 1) * 0x9e3779b97f4a7c15 ^ bits;
  state = (state ^ (state >> 32)) * 0xff51afd7ed558ccd;
  return (state ^ (state >> 32)) * 0xc4ceb9fe1a85ec53;
}
template <class R>
TESSERA_KERNEL std::uint64_t stirred(std::uint64_t state, Complex<R> x) {
  return stirred(stirred(state, x.re), x.im);
}

// From 1 to 2³⁰, or 0 for a zero.
template <class N>
TESSERA_KERNEL double fingerprint(Index row, N entry) {
  const auto bits = static_cast<std::uint32_t>(stirred(static_cast<std::uint64_t>(row), entry) >> 34);
  if constexpr (std::is_floating_point_v<N>) {
    return entry == 0 ? 0 : bits + 1;
  } else {
    return entry.re == 0 && entry.im == 0 ? 0 : bits + 1;
  }
}

// A measure for summarize_columns.
template <Scalar T>
struct Fingerprint {
  Entries<const T> a;
  Index first_row;
  TESSERA_KERNEL double operator()(Index i, Index j) const { return fingerprint(first_row + i, a(i, j)); }
};

}  // namespace tessera::detail
