// What a Structured holds.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <utility>

#include "algorithms/scaling.hpp"
#include "algorithms/structured/displacement.hpp"
#include "codelets/number.hpp"
#include "tessera/structured.hpp"

namespace tessera::detail {

template <Scalar T>
T times_power_of_two(T x, int exponent) {
  return std::bit_cast<T>(scaled(number(x), exponent));
}

// A = 2ᴱ T J. The diagonal E keeps the entries of T near 1, and J may reverse the columns.
template <Scalar T>
struct Description {
  Displacement<T> given;                  // of A J
  std::optional<Displacement<T>> scaled;  // of T, unless that is the same
  std::array<int, 2> exponents{};         // of E, above the row cut and from it on
  bool reversed = false;
  Index serial = 0;

  static Structured<T> describe(const Context& context, Displacement<T> given, bool reversed = false);
  static const Description& of(const Structured<T>& a);

  [[nodiscard]] const Displacement<T>& core() const { return scaled ? *scaled : given; }

  // The diagonal of E.
  [[nodiscard]] Exponents row_exponents() const {
    if (exponents == std::array{0, 0}) return {};
    Exponents all(static_cast<std::size_t>(given.row_cut), exponents[0]);
    all.resize(static_cast<std::size_t>(given.n), exponents[1]);
    return all;
  }
};

}  // namespace tessera::detail
