#include "algorithms/structured/scattered.hpp"

#include <algorithm>

#include "codelets/movement/host_rows.hpp"
#include "codelets/movement/packed.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Calls visit(holder, part of the tile, its place in the holder's array), for a tile with this corner.
template <Scalar T, class Visit>
void for_each_piece_of(const Scattering& scattering, const std::shared_ptr<std::vector<T>>& values,
                       Position corner, const Tile<T>& tile, const Visit& visit) {
  const RowRange wanted{corner.row, corner.row + tile.rows};
  for (Index k = wanted.first / scattering.height; k * scattering.height < wanted.end; ++k) {
    const RowRange piece = scattering.piece(k);
    const RowRange rows = piece.within(wanted);
    visit(scattering.is_shared() ? tile.owner() : scattering.holder(k),
          part(tile, rows.first - wanted.first, 0, rows.count(), tile.cols),
          HostRows<T>{values, {rows.first - piece.first, corner.col}, piece.count()});
  }
}

}  // namespace

template <Scalar T>
Scattered<T>::Scattered(const Scattering& scattering, Index cols)
    : scattering_(scattering),
      held_(scattering.held()),
      cols_(cols),
      values_(std::make_shared<std::vector<T>>(static_cast<std::size_t>(held_.count() * cols))) {}

template <Scalar T>
Scattered<T>::Scattered(const Scattering& scattering, const RowTiles<T>& tiles)
    : Scattered(scattering, width_of(tiles)) {
  for (const auto& [first, rows] : tiles) {
    for_each_piece_of(scattering, values_, {first, 0}, rows,
                      [](Owner holder, const Tile<T>& piece, const HostRows<T>& host) {
                        if (holder.rank == piece.owner().rank) holder = piece.owner();
                        download_rows(holder, packed_for(holder, piece), host);
                      });
  }
  scattering.graph->wait();
  if (scattering.is_shared()) scattering.graph->comm().merge(std::as_writable_bytes(std::span(*values_)));
}

template <Scalar T>
Scattered<T> Scattered<T>::clone() const {
  Scattered copy = *this;
  copy.values_ = std::make_shared<std::vector<T>>(*values_);
  return copy;
}

template <Scalar T>
Scattered<T> Scattered<T>::gathered() const {
  if (scattering_.is_shared()) return *this;
  Scattered whole(Scattering::shared(*scattering_.graph, scattering_.rows), cols_);
  for (Index j = 0; j < cols_; ++j) std::ranges::copy(column(j), whole.column(j).begin() + held_.first);
  scattering_.graph->comm().merge(std::as_writable_bytes(std::span(*whole.values_)));
  return whole;
}

template <Scalar T>
std::vector<T> Scattered<T>::at(const std::vector<Position>& places) const {
  const auto value = [&](Position place) {
    return held_.contains(place.row) ? column(place.col).begin()[place.row - held_.first] : T{0};
  };
  const Communicator& comm = scattering_.graph->comm();
  if (scattering_.is_shared() || comm.size() == 1) {
    std::vector<T> values(places.size());
    std::ranges::transform(places, values.begin(), value);
    return values;
  }
  const auto holder = [&](Position place) {
    return RowRange{0, scattering_.rows}.contains(place.row)
               ? scattering_.holder(place.row / scattering_.height).rank
               : -1;
  };
  return fetch<T>(comm, places, holder, value);
}

template <Scalar T>
void Scattered<T>::load(Position corner, const Tile<T>& target) const {
  for_each_piece_of(scattering_, values_, corner, target,
                    [](Owner holder, const Tile<T>& piece, const HostRows<T>& host) {
                      if (holder.rank == piece.owner().rank) return upload_rows(host, piece);
                      const Tile<T> parcel = scratch_tile<T>(piece.graph(), holder, piece.rows, piece.cols);
                      upload_rows(host, parcel);
                      geadd({}, 1, parcel, 0, piece);
                    });
}

template <Scalar T>
RowTiles<T> Scattered<T>::tiles(Index first_col, Index count) const {
  RowTiles<T> list = blank_rows<T>(*scattering_.graph, scattering_.rows, count, scattering_.height);
  for (const auto& [first, rows] : list) load({first, first_col}, rows);
  return list;
}

TESSERA_INSTANTIATE_CLASS(Scattered);

}  // namespace tessera::detail
