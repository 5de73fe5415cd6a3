#include "api/description.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "api/call.hpp"
#include "codelets/number.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Of the largest entry, if any is not 0.
template <Scalar T>
std::optional<int> exponent_of(std::span<const T> values) {
  Real<T> largest = 0;
  for (const T value : values) largest = std::max(largest, largest_part(number(value)));
  return largest == 0 ? std::nullopt : std::optional(std::ilogb(largest));
}

// Ordinary input is left as it is, which saves a copy.
int unless_moderate(std::optional<int> exponent) {
  return exponent && std::abs(*exponent) > 8 ? *exponent : 0;
}

// What to take out of the matrix's rows, and so out of each column of [G B].
struct Balance {
  std::array<int, 2> rows;
  Exponents columns;
};

template <Scalar T>
Balance balance_block_toeplitz(const Displacement<T>& t) {
  std::optional<int> largest;
  for (Index j = 0; j < t.stride; ++j)
    largest = std::max({largest, exponent_of(t.g(j)), exponent_of(t.b(t.stride + j))});
  const int exponent = unless_moderate(largest);
  Exponents columns(static_cast<std::size_t>(2 * t.rank), exponent);
  std::fill_n(columns.begin() + t.stride, t.rank, 0);
  return {{exponent, exponent}, columns};
}

// Both polynomials come near 1, however moderate, or the larger one's errors would fall on the other's rows.
template <Scalar T>
Balance balance_sylvester(const Displacement<T>& t) {
  const int of_f = exponent_of(t.b(0)).value_or(0);
  const int of_g = exponent_of(t.b(1)).value_or(0);
  return {{of_f, of_g}, {0, 0, of_f, of_g}};
}

// Each column of G comes near 1, and so does the largest term Gⱼ Bⱼᵀ.
template <Scalar T>
Balance balance_general(const Displacement<T>& t) {
  std::vector<std::optional<int>> sizes;
  sizes.reserve(static_cast<std::size_t>(2 * t.rank));
  for (Index j = 0; j < 2 * t.rank; ++j) sizes.push_back(exponent_of(t.g(j)));
  const auto rank = static_cast<std::size_t>(t.rank);
  std::optional<int> largest;
  for (std::size_t j = 0; j < rank; ++j) {
    if (sizes[j] && sizes[rank + j])
      largest = std::max(largest, std::optional(sizes[j].value_or(0) + sizes[rank + j].value_or(0)));
  }
  const int exponent = unless_moderate(largest);
  Exponents columns(2 * rank);
  for (std::size_t j = 0; j < rank; ++j) {
    columns[j] = unless_moderate(sizes[j]);
    columns[rank + j] = sizes[j] ? exponent - columns[j] : unless_moderate(sizes[rank + j]);
  }
  return {{exponent, exponent}, columns};
}

template <Scalar T>
Balance balance(const Displacement<T>& t) {
  if (t.structure == Structure::block_toeplitz) return balance_block_toeplitz(t);
  return t.structure == Structure::sylvester ? balance_sylvester(t) : balance_general(t);
}

template <Scalar T>
Displacement<T> divided_by_powers(Displacement<T> t, const Exponents& columns) {
  for (Index j = 0; const int exponent : columns) {
    for (T& entry : t.g(j++)) entry = times_power_of_two(entry, -exponent);
  }
  return t;
}

}  // namespace

template <Scalar T>
Structured<T> Description<T>::describe(const Context& context, Displacement<T> given, bool reversed) {
  const Balance powers = balance(given);
  std::optional<Displacement<T>> scaled;
  if (std::ranges::any_of(powers.columns, [](int exponent) { return exponent != 0; }))
    scaled = divided_by_powers(given, powers.columns);
  return {context, std::make_shared<const Description>(Description{std::move(given), std::move(scaled),
                                                                   powers.rows, reversed,
                                                                   Internals::graph(context).next_serial()})};
}

template <Scalar T>
const Description<T>& Description<T>::of(const Structured<T>& a) {
  require(a.description_ != nullptr, "this structured matrix has been moved from");
  return *a.description_;
}

template struct Description<float>;
template struct Description<double>;
template struct Description<std::complex<float>>;
template struct Description<std::complex<double>>;

}  // namespace tessera::detail
