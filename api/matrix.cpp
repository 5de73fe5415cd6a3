#include "tessera/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/host.hpp"
#include "api/call.hpp"
#include "api/same_values.hpp"
#include "api/with_type.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::collective;
using detail::Internals;
using detail::same;
using detail::TileStore;
using detail::TileView;
using detail::view;

namespace {

template <Scalar T>
TileView<T> checked_part(const TileView<T>& a, Position corner, Index rows, Index cols) {
  if (std::min({corner.row, corner.col, rows, cols}) < 0 || rows > a.rows - corner.row ||
      cols > a.cols - corner.col) {
    throw Error(ErrorKind::invalid_argument,
                fmt::format("a {} x {} block at ({}, {}) does not lie in a {} x {} matrix", rows, cols,
                            corner.row, corner.col, a.rows, a.cols));
  }
  return part(a, corner.row, corner.col, rows, cols);
}

}  // namespace

template <Scalar T>
Matrix<T>::Matrix(Context context, Index rows, Index cols, Index tile) : context_(std::move(context)) {
  detail::Graph& graph = Internals::graph(context_);
  detail::agree(context_, detail::with_type<T>("Matrix"), {rows, cols, tile});
  detail::require(std::min({rows, cols, tile}) >= 0, "a matrix's sizes cannot be negative");
  const TileStore::Shape shape{
      rows, cols,
      std::min(tile > 0 ? tile : default_tile(graph.machine(), rows, cols, sizeof(T)), detail::largest_tile),
      sizeof(T)};
  require_memory(graph, shape.bytes_on_a_rank(graph.machine().grid),
                 fmt::format("a {} x {} matrix", rows, cols));
  store_ = std::make_shared<TileStore>(graph, shape, graph.next_serial());
}

template <Scalar T>
Index Matrix<T>::rows() const {
  return view(*this).rows;
}

template <Scalar T>
Index Matrix<T>::cols() const {
  return view(*this).cols;
}

template <Scalar T>
Index Matrix<T>::tile() const {
  return view(*this).tile();
}

template <Scalar T>
Matrix<T> Matrix<T>::clone() const {
  return block({}, rows(), cols());
}

template <Scalar T>
Matrix<T> Matrix<T>::block(Position corner, Index rows, Index cols) const {
  Matrix result(context_, rows, cols, tile());
  collective(context_, "block", {same(*this), corner.row, corner.col},
             [&] { copy(checked_part(view(*this), corner, rows, cols), view(result)); });
  return result;
}

template <Scalar T>
void Matrix<T>::fill_tiles(const std::function<void(Position, HostArray<T>)>& fill_tile, Threads threads) {
  collective(context_, "fill", {same(*this), threads}, [&] {
    view(*this).for_each_tile([&](const detail::Tile<T>& tile, Position corner) {
      detail::produce_tile<T>(tile, threads, [&fill_tile, corner](HostArray<T> values) {
        for (Index j = 0; j < values.cols; ++j) std::fill_n(&values(0, j), values.rows, T{0});
        fill_tile(corner, values);
      });
    });
  });
}

template <Scalar T>
void Matrix<T>::set(Position corner, HostArray<const T> values) {
  collective(context_, "set", {same(*this), corner.row, corner.col, values.rows, values.cols}, [&] {
    const TileView<T> target = checked_part(view(*this), corner, values.rows, values.cols);
    detail::require_same_values(target.graph(), "set", values);
    store(values, target);
  });
}

template <Scalar T>
void Matrix<T>::add(std::span<const Entry<T>> entries) {
  detail::Digest digest;
  for (const Entry<T>& entry : entries) digest.add(entry.row, entry.col, entry.value);
  collective(context_, "add entries", {same(*this), entries.size(), {digest, "the entries"}}, [&] {
    const TileView<T> a = view(*this);
    for (const Entry<T>& entry : entries) checked_part(a, {entry.row, entry.col}, 1, 1);
    add_entries(entries, a);
  });
}

template <Scalar T>
void Matrix<T>::get(Position corner, HostArray<T> values) const {
  collective(context_, "get", {same(*this), corner.row, corner.col, values.rows, values.cols},
             [&] { load(checked_part(view(*this), corner, values.rows, values.cols), values); });
}

template <Scalar T>
std::vector<T> Matrix<T>::gather() const {
  detail::agree(context_, "gather", {same(*this)});
  require_memory(Internals::graph(context_),
                 static_cast<double>(rows()) * static_cast<double>(cols()) * sizeof(T),
                 "gathering the matrix");
  std::vector<T> values(static_cast<std::size_t>(rows() * cols()));
  get({}, column_major(values.data(), rows(), cols()));
  return values;
}

TESSERA_INSTANTIATE_CLASS(Matrix);

}  // namespace tessera
