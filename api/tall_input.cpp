#include "api/tall_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

#include "api/call.hpp"
#include "api/with_type.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
void require_same_values(const Graph& graph, HostArray<const T> values, std::string_view what) {
  if (graph.comm().size() == 1) return;
  Digest digest;
  std::array<T, 1024> chunk;
  for (Index j = 0; j < values.cols; ++j) {
    for (Index first = 0; first < values.rows; first += std::ssize(chunk)) {
      const std::span<T> used =
          std::span(chunk).first(static_cast<std::size_t>(std::min(std::ssize(chunk), values.rows - first)));
      std::ranges::generate(used, [&, i = first]() mutable { return values(i++, j); });
      digest.add_all<T>(used);
    }
  }
  require_agreement(graph.comm(), "a structured matrix", std::array{Agreed(digest, what)});
}

template <Scalar T>
HostArray<const T> transposed_if(bool transposed, HostArray<const T> a) {
  return transposed ? HostArray<const T>{a.data, a.cols, a.rows, a.col_stride, a.row_stride} : a;
}

}  // namespace

template <Scalar T>
TallInput<T>::TallInput(const Context& context, TallArray<T> array, std::string_view what)
    : array_(std::move(array)), what_(what) {
  agree_on_sizes(context);
  if (!array_.entry_) find_holders();
}

template <Scalar T>
TallInput<T>::TallInput(const Context& context, HostArray<const T> whole, std::string_view what, bool is_wide)
    : array_(TallArray<T>::by_pieces(is_wide ? whole.cols : whole.rows, 0, transposed_if(is_wide, whole))),
      what_(what),
      is_wide_(is_wide) {
  agree_on_sizes(context);
  require_same_values(*graph_, array_.piece_, what);
}

template <Scalar T>
void TallInput<T>::agree_on_sizes(const Context& context) {
  agree(context, with_type<T>(what_), {rows(), cols(), array_.entry_ != nullptr});
  graph_ = &Internals::graph(context);
  require(rows() >= 0 && cols() >= 0, fmt::format("the sizes of {} cannot be negative", what_));
}

template <Scalar T>
void TallInput<T>::find_holders() {
  const Communicator& comm = graph_->comm();
  std::vector<Index> pieces(2 * static_cast<std::size_t>(comm.size()));  // each rank's first row and height
  const auto first_of = [&](int rank) -> Index& { return pieces.begin()[2 * Index{rank}]; };
  const auto height_of = [&](int rank) -> Index& { return pieces.begin()[2 * Index{rank} + 1]; };
  first_of(comm.rank()) = array_.first_row_;
  height_of(comm.rank()) = array_.piece_.rows;
  comm.reduce(Reduction::sum, pieces);
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (height_of(rank) == 0) continue;
    require(height_of(rank) > 0 && first_of(rank) >= 0 && first_of(rank) <= rows() - height_of(rank),
            fmt::format("the piece of {} on rank {} does not lie within its {} rows", what_, rank, rows()));
    holders_.push_back({first_of(rank) + height_of(rank), rank});
  }
  std::ranges::sort(holders_, {}, [&](const Holder& holder) { return first_of(holder.rank); });
  Index covered = 0;
  for (const auto [end, rank] : holders_) {
    require(first_of(rank) >= covered, fmt::format("two ranks have row {} of {}", first_of(rank) + 1, what_));
    if (first_of(rank) > covered) break;
    covered = end;
  }
  require(covered == rows(), fmt::format("no rank has row {} of {}", covered + 1, what_));
}

template <Scalar T>
void TallInput<T>::require_size(Index rows, Index cols) const {
  const Region shape{{}, this->rows(), this->cols()};
  is_wide_ ? require_shape(transpose(shape), cols, rows, what_) : require_shape(shape, rows, cols, what_);
}

template <Scalar T>
void TallInput<T>::read(Scattered<T>& target, Index first_col, bool reversed) const {
  const RowRange wanted = target.held().within({0, rows()});
  const auto for_each_place = [&](Index j, auto visit) {
    for (Index i = wanted.first; i < wanted.end; ++i) visit(Position{reversed ? rows() - 1 - i : i, j});
  };
  const auto copy_from = [&](const auto& value) {
    for (Index j = 0; j < cols(); ++j)
      for_each_place(j, [&, entry = target.column(first_col + j).data()](Position place) mutable {
        *entry++ = value(place);
      });
  };
  const auto own = [&](Position place) { return array_.piece_(place.row - array_.first_row_, place.col); };

  if (array_.entry_) {
    fail_together(graph_->comm(),
                  [&] { copy_from([&](Position place) { return array_.entry_(place.row, place.col); }); });
    if (target.scattering().is_shared() && rows() > 0)
      require_same_values<T>(
          *graph_, column_major(target.column(first_col).data(), rows(), cols(), target.held().count()),
          what_);
  } else if (holders_.empty() || graph_->comm().size() == 1) {
    copy_from(own);
  } else {
    const auto holder = [&](Position place) {
      return std::ranges::upper_bound(holders_, place.row, {}, &Holder::end)->rank;
    };
    for (Index j = 0; j < cols(); ++j) {
      std::vector<Position> places;
      for_each_place(j, [&](Position place) { places.push_back(place); });
      std::ranges::copy(fetch<T>(graph_->comm(), places, holder, own), target.column(first_col + j).begin());
    }
  }
  require_finite_entries(target, first_col, reversed);
}

template <Scalar T>
void TallInput<T>::require_finite_entries(const Scattered<T>& target, Index first_col, bool reversed) const {
  constexpr Index none = std::numeric_limits<Index>::max();
  const Index height = is_wide_ ? cols() : rows();  // as the caller sees it
  Index first = none;
  for (Index j = 0; j < cols(); ++j) {
    for (Index i = target.held().first; const T entry : target.column(first_col + j)) {
      const Index row = reversed ? rows() - 1 - i : i;
      if (!std::isfinite(std::real(entry)) || !std::isfinite(std::imag(entry)))
        first = std::min(first, is_wide_ ? j + row * height : row + j * height);
      ++i;
    }
  }
  first = target.scattering().reduced(Reduction::min, first);
  if (first == none) return;
  const Index row = first % height + 1;
  const std::string entry =
      rows() * cols() == height ? fmt::format("{}", row) : fmt::format("({}, {})", row, first / height + 1);
  throw Error(ErrorKind::invalid_input, fmt::format("entry {} of {} is not finite", entry, what_), row);
}

TESSERA_INSTANTIATE_CLASS(TallInput);

}  // namespace tessera::detail
