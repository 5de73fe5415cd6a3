// Making structured matrices, and expanding them.
#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "algorithms/structured/expand.hpp"
#include "api/description.hpp"
#include "api/factors.hpp"
#include "api/with_type.hpp"
#include "tessera/structured.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::blank_displacement;
using detail::Description;
using detail::Displacement;
using detail::require;
using detail::Structure;

namespace {

// A column-major copy of the caller's values, which are finite and the same on every rank.
template <Scalar T>
std::vector<T> checked_copy(const Context& context, HostArray<const T> values, std::string_view what) {
  detail::agree(context, detail::with_type<T>(what), {values.rows, values.cols});
  require(values.rows >= 0 && values.cols >= 0, fmt::format("the sizes of {} cannot be negative", what));
  std::vector<T> copy;
  copy.reserve(static_cast<std::size_t>(values.rows * values.cols));
  for (Index j = 0; j < values.cols; ++j) {
    for (Index i = 0; i < values.rows; ++i) copy.push_back(values(i, j));
  }

  detail::agree(context, "a structured matrix", {{detail::Digest().add_all<T>(copy), what}});
  if (const std::optional<Index> place = detail::first_non_finite(copy)) {
    const Index row = (*place - 1) % values.rows + 1;
    const std::string entry = values.cols == 1 ? fmt::format("{}", row)
                                               : fmt::format("({}, {})", row, (*place - 1) / values.rows + 1);
    throw Error(ErrorKind::invalid_input, fmt::format("entry {} of {} is not finite", entry, what), row);
  }
  return copy;
}

template <Scalar T>
std::vector<T> checked_copy(const Context& context, std::span<const T> values, std::string_view what) {
  return checked_copy(context, column_major(values.data(), std::ssize(values), 1), what);
}

void require_same_length(std::size_t column, std::size_t row) {
  require(
      column == row,
      fmt::format("the matrix must be square, but its column has {} entries and its row {}", column, row));
}

// From the first m columns and the first m rows, both column-major.
template <Scalar T>
Displacement<T> block_toeplitz_generators(Index m, const std::vector<T>& columns,
                                          const std::vector<T>& rows) {
  const Index n = std::ssize(columns) / m;
  Displacement<T> t = blank_displacement<T>(Structure::block_toeplitz, n, 2 * m);
  t.stride = m;
  std::ranges::copy(columns, t.generators.begin());
  const HostArray<const T> first_rows = column_major(rows.data(), m, n);
  t.hermitian = true;
  for (Index i = 0; i < std::min(m, n); ++i) {
    for (Index j = 0; j < m; ++j) {
      if (first_rows(i, j) == t.g(j).begin()[i]) continue;
      throw Error(
          ErrorKind::invalid_input,
          fmt::format("the column and the row both give entry ({}, {}), but differ there", i + 1, j + 1),
          i + 1);
    }
    t.g(m + i).begin()[i] = t.b(i).begin()[i] = 1;
    for (Index j = m; j < n; ++j) t.b(m + i).begin()[j] = first_rows(i, j);
    for (Index j = 0; j < n && t.hermitian; ++j)
      t.hermitian =
          t.g(i).begin()[j] == detail::conjugate_of(j < m ? first_rows(i, j) : t.b(m + i).begin()[j]);
  }
  return t;
}

// Of an n × m array.
template <Scalar T>
std::vector<T> adjoint_of(const std::vector<T>& columns, Index m) {
  const Index n = std::ssize(columns) / m;
  std::vector<T> rows(columns.size());
  for (Index k = 0; k < std::ssize(rows); ++k)
    rows.begin()[k] = detail::conjugate_of(columns.begin()[k / m + k % m * n]);
  return rows;
}

void require_square_blocks(Index n, Index m) {
  require(m > 0 && n % m == 0,
          fmt::format("the block column is {} x {}, but must be a column of square blocks", n, m));
}

}  // namespace

template <Scalar T>
Structured<T> toeplitz(const Context& context, std::span<const T> column, std::span<const T> row) {
  const std::vector<T> down = checked_copy(context, column, "the column");
  const std::vector<T> across = checked_copy(context, row, "the row");
  require_same_length(down.size(), across.size());
  return Description<T>::describe(context, block_toeplitz_generators(1, down, across));
}

template <Scalar T>
Structured<T> toeplitz(const Context& context, std::span<const T> column) {
  const std::vector<T> down = checked_copy(context, column, "the column");
  if (!down.empty() && std::imag(down.front()) != 0)
    throw Error(ErrorKind::invalid_input, "the column of a Hermitian matrix must start with a real number",
                1);
  return Description<T>::describe(context, block_toeplitz_generators(1, down, adjoint_of(down, 1)));
}

// With its columns reversed, it is a Toeplitz matrix.
template <Scalar T>
Structured<T> hankel(const Context& context, std::span<const T> column, std::span<const T> last_row) {
  std::vector<T> across = checked_copy(context, column, "the column");
  const std::vector<T> down = checked_copy(context, last_row, "the last row");
  require_same_length(across.size(), down.size());
  if (!down.empty() && down.front() != across.back()) {
    throw Error(ErrorKind::invalid_input, "the column must end with the entry that the last row starts with",
                std::ssize(down));
  }
  std::ranges::reverse(across);
  return Description<T>::describe(context, block_toeplitz_generators(1, down, across), true);
}
TESSERA_INSTANTIATE(hankel);

template <Scalar T>
Structured<T> block_toeplitz(const Context& context, HostArray<const T> block_column,
                             HostArray<const T> block_row) {
  const std::vector<T> down = checked_copy(context, block_column, "the block column");
  const std::vector<T> across = checked_copy(context, block_row, "the block row");
  const Index n = block_column.rows;
  const Index m = block_column.cols;
  require_square_blocks(n, m);
  detail::require_shape({{}, block_row.rows, block_row.cols}, m, n, "the block row");
  return Description<T>::describe(context, block_toeplitz_generators(m, down, across));
}

template <Scalar T>
Structured<T> block_toeplitz(const Context& context, HostArray<const T> block_column) {
  const std::vector<T> down = checked_copy(context, block_column, "the block column");
  const Index m = block_column.cols;
  require_square_blocks(block_column.rows, m);
  const std::vector<T> across = adjoint_of(down, m);
  for (Index k = 0; k < m * std::min(m, block_column.rows); ++k) {
    if (across.begin()[k] == block_column(k % m, k / m)) continue;
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("the first block of a Hermitian matrix must be Hermitian, but is not in entry ({}, {})",
                    k % m + 1, k / m + 1),
        k % m + 1);
  }
  return Description<T>::describe(context, block_toeplitz_generators(m, down, across));
}

template <Scalar T>
Structured<T> sylvester(const Context& context, std::span<const T> f, std::span<const T> g) {
  const std::vector<T> upper = checked_copy(context, f, "the first polynomial");
  const std::vector<T> lower = checked_copy(context, g, "the second polynomial");
  require(!upper.empty() && !lower.empty(), "a polynomial needs at least one coefficient");
  const Index cut = std::ssize(lower) - 1;
  const Index n = cut + std::ssize(upper) - 1;
  if (cut == 0 || cut == n) {  // a constant, times the identity
    std::vector<T> column(static_cast<std::size_t>(n));
    if (n > 0) column.front() = (cut == 0 ? lower : upper).front();
    return toeplitz<T>(context, column, column);
  }
  Displacement<T> t = blank_displacement<T>(Structure::sylvester, n, 2);
  t.row_cut = cut;
  t.g(0).front() = t.g(1).begin()[cut] = 1;
  std::ranges::copy(upper, t.b(0).begin());
  std::ranges::copy(lower, t.b(1).begin());
  return Description<T>::describe(context, std::move(t));
}
TESSERA_INSTANTIATE(sylvester);

template <Scalar T>
Structured<T> from_generators(const Context& context, HostArray<const T> g, HostArray<const T> b) {
  std::vector<T> both = checked_copy(context, g, "the generator G");
  const std::vector<T> right = checked_copy(context, b, "the generator B");
  require(g.cols > 0, "the generators need at least one column");
  detail::require_shape({{}, b.rows, b.cols}, g.rows, g.cols, "the generator B");
  both.insert(both.end(), right.begin(), right.end());
  return Description<T>::describe(context, {.n = g.rows, .rank = g.cols, .generators = std::move(both)});
}
TESSERA_INSTANTIATE(from_generators);

template <Scalar T>
Index Structured<T>::size() const {
  return Description<T>::of(*this).given->n;
}

template <Scalar T>
Matrix<T> Structured<T>::dense(Index tile) const {
  const Description<T>& a = Description<T>::of(*this);
  Matrix<T> result(context_, size(), size(), tile);
  if (a.given->structure == Structure::block_toeplitz) {
    detail::collective(context_, "dense", {detail::same_matrix(a.serial)},
                       [&] { expand_block_toeplitz(*a.given, a.reversed, detail::view(result)); });
  } else {
    result.fill_tiles([&](Position corner, HostArray<T> values) { detail::expand(*a.given, corner, values); },
                      Threads::workers);
  }
  return result;
}

TESSERA_INSTANTIATE_CLASS(Structured);

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TESSERA_INSTANTIATE_TOEPLITZ(T)                                                          \
  template Structured<T> block_toeplitz(const Context&, HostArray<const T>);                     \
  template Structured<T> block_toeplitz(const Context&, HostArray<const T>, HostArray<const T>); \
  template Structured<T> toeplitz(const Context&, std::span<const T>);                           \
  template Structured<T> toeplitz(const Context&, std::span<const T>, std::span<const T>)
// NOLINTEND(bugprone-macro-parentheses)
TESSERA_INSTANTIATE_TOEPLITZ(float);
TESSERA_INSTANTIATE_TOEPLITZ(double);
TESSERA_INSTANTIATE_TOEPLITZ(std::complex<float>);
TESSERA_INSTANTIATE_TOEPLITZ(std::complex<double>);

}  // namespace tessera
