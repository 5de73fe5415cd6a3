#include "tessera/matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/distributed/host.hpp"
#include "api/call.hpp"
#include "api/checked_vector.hpp"
#include "api/same_values.hpp"
#include "api/tile_callbacks.hpp"
#include "api/with_type.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::call_back;
using detail::call_back_on_gpu;
using detail::collective;
using detail::Internals;
using detail::Mode;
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
void Matrix<T>::set_block(Position corner, const Matrix& values) {
  collective(context_, "set_block", {same(*this), same(values), corner.row, corner.col}, [&] {
    require_separate(view(values), view(*this));
    copy(view(values), checked_part(view(*this), corner, values.rows(), values.cols()));
  });
}

template <Scalar T>
void Matrix<T>::fill_tiles(const std::function<void(Position, HostArray<T>)>& fill_tile, Threads threads) {
  call_back<T>("fill", *this, Mode::write, threads, [&](Position corner, HostArray<T> values) {
    for (Index j = 0; j < values.cols; ++j) std::fill_n(&values(0, j), values.rows, T{0});
    fill_tile(corner, values);
  });
}

template <Scalar T>
void Matrix<T>::update_tiles(const std::function<void(Position, HostArray<T>)>& update_tile,
                             Threads threads) {
  call_back<T>("update_tiles", *this, Mode::update, threads, std::cref(update_tile));
}

template <Scalar T>
void Matrix<T>::visit_tiles(const std::function<void(Position, HostArray<const T>)>& visit_tile,
                            Threads threads) const {
  call_back<T>("visit_tiles", *this, Mode::read, threads, std::cref(visit_tile));
}

template <Scalar T>
void Matrix<T>::fill_tiles_on_gpu(const std::function<void(Position, GpuArray<T>)>& fill_tile) {
  call_back_on_gpu<T>("fill_tiles_on_gpu", *this, Mode::write, std::cref(fill_tile));
}

template <Scalar T>
void Matrix<T>::update_tiles_on_gpu(const std::function<void(Position, GpuArray<T>)>& update_tile) {
  call_back_on_gpu<T>("update_tiles_on_gpu", *this, Mode::update, std::cref(update_tile));
}

template <Scalar T>
void Matrix<T>::visit_tiles_on_gpu(const std::function<void(Position, GpuArray<const T>)>& visit_tile) const {
  call_back_on_gpu<T>("visit_tiles_on_gpu", *this, Mode::read, std::cref(visit_tile));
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
void Matrix<T>::add_to_diagonal(T shift) {
  detail::agree(context_, "add_to_diagonal", {same(*this)});
  add_to_diagonal(std::vector<T>(static_cast<std::size_t>(square(view(*this)).rows), shift));
}

template <Scalar T>
void Matrix<T>::add_to_diagonal(std::span<const T> values) {
  collective(context_, "add_to_diagonal", {same(*this), {detail::Digest().add_all(values), "the values"}},
             [&] {
               const TileView<T> a = square(view(*this));
               const detail::SharedArray terms(detail::checked_vector(values, a.rows, "the list of values"));
               for (Index k = 0; k < a.tile_rows(); ++k)
                 add_diagonal(terms.slice(a.corner(k, k).row, a(k, k).rows), a(k, k));
             });
}

template <Scalar T>
std::vector<T> Matrix<T>::diagonal() const {
  std::vector<T> values;
  collective(context_, "diagonal", {same(*this)}, [&] { values = load_diagonal(view(*this)); });
  return values;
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
