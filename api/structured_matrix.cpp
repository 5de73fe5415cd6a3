// Making structured matrices, and expanding them.
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "algorithms/structured/expand.hpp"
#include "api/description.hpp"
#include "api/tall_input.hpp"
#include "tessera/structured.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {
namespace detail {
namespace {

template <Scalar T>
Displacement<T> room_for_generators(Graph& graph, const DisplacementShape& shape) {
  constexpr double copies = 3;  // as given, and balanced in two ways
  const Index height = Scattering::of(graph, shape.n, 2 * shape.rank, shape.stride).height;
  require_memory(graph, copies * volume(height, 2 * shape.rank, sizeof(T)),
                 fmt::format("a structured matrix of order {}", shape.n));
  return blank_displacement<T>(graph, shape);
}

// With the block column in G. B gets the transposed block row from its column m on.
template <Scalar T>
Displacement<T> from_block_column(const TallInput<T>& column) {
  const Index n = column.rows();
  const Index m = column.cols();
  require(m > 0 && n % m == 0,
          fmt::format("the block column is {} x {}, but must be a column of square blocks", n, m));
  Displacement<T> t = room_for_generators<T>(column.graph(), {Structure::block_toeplitz, n, 2 * m, m});
  column.read(t.generators, 0);
  return t;
}

// Returns the first entry of the first block in which the column and the row differ.
template <Scalar T>
std::optional<Position> finish_block_toeplitz(Displacement<T>& t) {
  const Index m = t.stride;
  const auto is_conjugate = [](T x, T y) { return x == conjugate_of(y); };
  Index hermitian = 1;
  for (Index j = 0; j < m && hermitian == 1; ++j)
    hermitian = std::ranges::equal(t.g(j), t.b(m + j), is_conjugate);
  t.hermitian = t.scattering().reduced(Reduction::min, hermitian) == 1;

  Index differing = m * m;
  for (Index k = m * m - 1; k >= 0 && t.held().contains(0); --k) {
    if (t.g(k / m).begin()[k % m] != std::exchange(t.b(m + k % m).begin()[k / m], 0)) differing = k;
  }
  for (Index i = 0; i < m; ++i) {
    t.generators.set({i, m + i, 1});
    t.generators.set({i, t.rank + i, 1});
  }
  differing = t.scattering().reduced(Reduction::min, differing);
  return differing < m * m ? std::optional(Position{differing % m, differing / m}) : std::nullopt;
}

template <Scalar T>
void require_column_and_row(const TallInput<T>& column, const TallInput<T>& row) {
  column.require_size(column.rows(), 1);
  row.require_size(row.rows(), 1);
  require(column.rows() == row.rows(),
          fmt::format("the matrix must be square, but its column has {} entries and its row {}",
                      column.rows(), row.rows()));
}

template <Scalar T>
Structured<T> from_edges(const Context& context, const TallInput<T>& column, const TallInput<T>& row) {
  Displacement<T> t = from_block_column(column);
  row.require_size(t.n, t.stride);
  row.read(t.generators, 3 * t.stride);
  if (const std::optional<Position> entry = finish_block_toeplitz(t)) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the column and the row both give entry ({}, {}), but differ there",
                            entry->row + 1, entry->col + 1),
                entry->row + 1);
  }
  return Description<T>::describe(context, t);
}

template <Scalar T>
Structured<T> hermitian_of(const Context& context, const TallInput<T>& column) {
  Displacement<T> t = from_block_column(column);
  for (Index j = 0; j < t.stride; ++j)
    std::ranges::transform(t.g(j), t.b(t.stride + j).begin(), conjugate_of<T>);
  const std::optional<Position> entry = finish_block_toeplitz(t);
  if (!entry) return Description<T>::describe(context, t);
  if (t.stride == 1)
    throw Error(ErrorKind::invalid_input, "the column of a Hermitian matrix must start with a real number",
                1);
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("the first block of a Hermitian matrix must be Hermitian, but is not in entry ({}, {})",
                  entry->row + 1, entry->col + 1),
      entry->row + 1);
}

template <Scalar T, class Array>
Structured<T> toeplitz_of(const Context& context, const Array& first, const Array& second) {
  const TallInput<T> column(context, first, "the column");
  const TallInput<T> row(context, second, "the row");
  require_column_and_row(column, row);
  return from_edges(context, column, row);
}

// With its columns reversed, it is a Toeplitz matrix.
template <Scalar T, class Array>
Structured<T> hankel_of(const Context& context, const Array& first, const Array& second) {
  const TallInput<T> column(context, first, "the column");
  const TallInput<T> last_row(context, second, "the last row");
  require_column_and_row(column, last_row);
  Displacement<T> t = from_block_column(last_row);
  column.read(t.generators, 3, true);
  if (finish_block_toeplitz(t))
    throw Error(ErrorKind::invalid_input, "the column must end with the entry that the last row starts with",
                t.n);
  return Description<T>::describe(context, t, true);
}

template <Scalar T, class Array>
Structured<T> sylvester_of(const Context& context, const Array& first, const Array& second) {
  const TallInput<T> f(context, first, "the first polynomial");
  const TallInput<T> g(context, second, "the second polynomial");
  f.require_size(f.rows(), 1);
  g.require_size(g.rows(), 1);
  require(f.rows() > 0 && g.rows() > 0, "a polynomial needs at least one coefficient");
  const Index cut = g.rows() - 1;
  const Index n = cut + f.rows() - 1;
  const bool has_constant = cut == 0 || cut == n;
  Displacement<T> t =
      room_for_generators<T>(f.graph(), {Structure::sylvester, has_constant ? n + 1 : n, 2, 1, cut});
  f.read(t.generators, 2);
  g.read(t.generators, 3);
  if (has_constant) {  // times the identity
    const T constant = t.generators.at({{0, cut == 0 ? 3 : 2}}).front();
    const auto column =
        TallArray<T>::by_function(n, 1, [=](Index i, Index /*j*/) { return i == 0 ? constant : T{0}; });
    return toeplitz(context, column, column);
  }
  t.generators.set({0, 0, 1});
  t.generators.set({cut, 1, 1});
  return Description<T>::describe(context, t);
}

template <Scalar T, class Array>
Structured<T> generated_by(const Context& context, const Array& first, const Array& second) {
  const TallInput<T> g(context, first, "the generator G");
  const TallInput<T> b(context, second, "the generator B");
  require(g.cols() > 0, "the generators need at least one column");
  b.require_size(g.rows(), g.cols());
  Displacement<T> t = room_for_generators<T>(g.graph(), {.n = g.rows(), .rank = g.cols()});
  g.read(t.generators, 0);
  b.read(t.generators, t.rank);
  return Description<T>::describe(context, t);
}

}  // namespace
}  // namespace detail

using detail::TallInput;

template <Scalar T>
Structured<T> toeplitz(const Context& context, std::span<const T> column, std::span<const T> row) {
  return detail::toeplitz_of<T>(context, column, row);
}

template <Scalar T>
Structured<T> toeplitz(const Context& context, std::span<const T> column) {
  return detail::hermitian_of<T>(context, {context, column, "the column"});
}

template <Scalar T>
Structured<T> hankel(const Context& context, std::span<const T> column, std::span<const T> last_row) {
  return detail::hankel_of<T>(context, column, last_row);
}

template <Scalar T>
Structured<T> block_toeplitz(const Context& context, HostArray<const T> block_column,
                             HostArray<const T> block_row) {
  const TallInput<T> first(context, block_column, "the block column");
  return detail::from_edges(context, first, {context, block_row, "the block row", true});
}

template <Scalar T>
Structured<T> block_toeplitz(const Context& context, HostArray<const T> block_column) {
  return detail::hermitian_of<T>(context, {context, block_column, "the block column"});
}

template <Scalar T>
Structured<T> sylvester(const Context& context, std::span<const T> f, std::span<const T> g) {
  return detail::sylvester_of<T>(context, f, g);
}

template <Scalar T>
Structured<T> from_generators(const Context& context, HostArray<const T> g, HostArray<const T> b) {
  return detail::generated_by<T>(context, g, b);
}

template <Scalar T>
Structured<T> toeplitz(const Context& context, const TallArray<T>& column, const TallArray<T>& row) {
  return detail::toeplitz_of<T>(context, column, row);
}

template <Scalar T>
Structured<T> toeplitz(const Context& context, const TallArray<T>& column) {
  const TallInput<T> input(context, column, "the column");
  input.require_size(input.rows(), 1);
  return detail::hermitian_of(context, input);
}

template <Scalar T>
Structured<T> hankel(const Context& context, const TallArray<T>& column, const TallArray<T>& last_row) {
  return detail::hankel_of<T>(context, column, last_row);
}

template <Scalar T>
Structured<T> block_toeplitz(const Context& context, const TallArray<T>& block_column,
                             const TallArray<T>& transposed_block_row) {
  const TallInput<T> first(context, block_column, "the block column");
  return detail::from_edges(context, first, {context, transposed_block_row, "the transposed block row"});
}

template <Scalar T>
Structured<T> block_toeplitz(const Context& context, const TallArray<T>& block_column) {
  return detail::hermitian_of<T>(context, {context, block_column, "the block column"});
}

template <Scalar T>
Structured<T> sylvester(const Context& context, const TallArray<T>& f, const TallArray<T>& g) {
  return detail::sylvester_of<T>(context, f, g);
}

template <Scalar T>
Structured<T> from_generators(const Context& context, const TallArray<T>& g, const TallArray<T>& b) {
  return detail::generated_by<T>(context, g, b);
}

template <Scalar T>
Index Structured<T>::size() const {
  return detail::Description<T>::of(*this).given.n;
}

template <Scalar T>
Matrix<T> Structured<T>::dense(Index tile) const {
  const detail::Description<T>& a = detail::Description<T>::of(*this);
  Matrix<T> result(context_, size(), size(), tile);
  detail::agree(context_, "dense", {detail::same_matrix(a.serial)});
  const detail::Displacement<T> t = a.given.gathered();
  if (t.structure == detail::Structure::block_toeplitz) {
    detail::collective(context_, "dense", {},
                       [&] { expand_block_toeplitz(t, a.reversed, detail::view(result)); });
  } else {
    result.fill_tiles([&](Position corner, HostArray<T> values) { detail::expand(t, corner, values); },
                      Threads::workers);
  }
  return result;
}

TESSERA_INSTANTIATE_CLASS(Structured);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TESSERA_INSTANTIATE_KINDS_FROM(T, Vector, Array)               \
  template Structured<T> toeplitz(const Context&, Vector, Vector);     \
  template Structured<T> toeplitz(const Context&, Vector);             \
  template Structured<T> hankel(const Context&, Vector, Vector);       \
  template Structured<T> block_toeplitz(const Context&, Array, Array); \
  template Structured<T> block_toeplitz(const Context&, Array);        \
  template Structured<T> sylvester(const Context&, Vector, Vector);    \
  template Structured<T> from_generators(const Context&, Array, Array)
#define TESSERA_INSTANTIATE_KINDS(T)                                         \
  TESSERA_INSTANTIATE_KINDS_FROM(T, std::span<const T>, HostArray<const T>); \
  TESSERA_INSTANTIATE_KINDS_FROM(T, const TallArray<T>&, const TallArray<T>&)
// NOLINTEND(bugprone-macro-parentheses)
TESSERA_INSTANTIATE_KINDS(float);
TESSERA_INSTANTIATE_KINDS(double);
TESSERA_INSTANTIATE_KINDS(std::complex<float>);
TESSERA_INSTANTIATE_KINDS(std::complex<double>);

}  // namespace tessera
