#include "algorithms/distributed/redistribute.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Parcels go in rounds, each of a column of tiles or less. Those under way keep a rank's workers and its link
// to the GPU busy at once. Smaller parcels were slower, as each one waits for several threads in turn.
constexpr Index largest_round = 128 << 20;
constexpr Index parcels_in_a_round = 4;
constexpr Index smallest_parcel = 256 << 10;
constexpr std::size_t rounds_under_way = 4;

template <Scalar T>
Index round_bytes(const TileView<T>& a) {
  return std::min(a.rows * std::min(a.cols, a.tile()) * Index{sizeof(T)}, largest_round);
}

// Holds submission back until earlier rounds have been unpacked, whose memory later ones then reuse.
class ParcelRounds {
 public:
  ParcelRounds(Graph& graph, Index bytes)
      : graph_(&graph), limit_(bytes), staged_(static_cast<std::size_t>(graph.machine().ranks())) {}

  // For the next batch of parcels. Collective.
  const Receipt& receipt() {
    if (full_) {
      if (receipts_.size() == rounds_under_way) {
        static_cast<void>(receipts_.front().take_local());
        receipts_.pop_front();
      }
      receipts_.emplace_back(*graph_, 0);
      std::ranges::fill(staged_, 0);
      full_ = false;
    }
    return receipts_.back();
  }

  void count(Index bytes, int from, int to) {
    stage(bytes, from);
    if (to != from) stage(bytes, to);
  }

 private:
  void stage(Index bytes, int rank) {
    Index& staged = staged_[static_cast<std::size_t>(rank)];
    staged += bytes;
    full_ = full_ || staged >= limit_;
  }

  Graph* graph_;
  Index limit_;
  std::vector<Index> staged_;
  std::deque<Receipt> receipts_;
  bool full_ = true;
};

// The same columns of some tiles that have one home. It takes one parcel for each rank that holds any of it.
template <Scalar T>
struct Batch {
  std::vector<Tile<T>> tiles;
  std::vector<Index> first_rows;
  Index first_col = 0;
};

// The batches of a view that is no wider than a tile, and starts at `first_col` of the matrix.
template <Scalar T, class Visit>
void for_each_batch_in(const TileView<T>& strip, Index first_col, Band band, Index entries,
                       const Visit& visit) {
  const Tiling down = strip.row_tiling();
  const Index span = std::max<Index>(entries / (strip.tile() * strip.cols), 1) * down.period;
  for (Index top = 0; top < down.count(); top += span) {
    for (Index first = top; first < top + down.period; ++first) {
      Batch<T> batch{.tiles = {}, .first_rows = {}, .first_col = first_col};
      for (Index i = first; i < std::min(top + span, down.count()); i += down.period) {
        if (!band.from(down.start(i), first_col).touches({{}, down.size(i), strip.cols})) continue;
        batch.tiles.push_back(strip(i, 0));
        batch.first_rows.push_back(down.start(i));
      }
      if (!batch.tiles.empty()) visit(batch);
    }
  }
}

// Small tiles are grouped and large ones cut, so that parcels have about the same size whatever the tiles.
template <Scalar T, class Visit>
void for_each_batch(const TileView<T>& a, Band band, const Holdings& holdings, const Visit& visit) {
  if (a.is_empty()) return;
  const Index parcel_entries =
      std::max(round_bytes(a) / parcels_in_a_round, smallest_parcel) / Index{sizeof(T)};
  const Index entries = parcel_entries * std::ssize(holdings.rows) * std::ssize(holdings.cols);
  const Index width = std::max<Index>(entries / std::min(a.rows, a.tile()), 1);
  const Tiling across = a.col_tiling();
  for (Index j = 0; j < across.count(); ++j) {
    for (Index col = across.start(j); col < across.start(j + 1); col += width) {
      const Index cols = std::min(width, across.start(j + 1) - col);
      for_each_batch_in(part(a, 0, col, a.rows, cols), col, band, entries, visit);
    }
  }
}

// What one place of the callers' grid holds of a batch.
struct Shipment {
  std::vector<Piece> pieces;
  std::optional<int> rank;  // none for every rank

  template <Scalar T>
  [[nodiscard]] Parcel<T> parcel(Graph& graph, Home home) const {
    const Piece& last = pieces.back();
    return {pieces, scratch_tile<T>(graph, home, last.parcel_row + last.rows.count(), last.cols.count())};
  }
};

template <Scalar T>
std::vector<Piece> pieces_of(const Batch<T>& batch, Band band, const DealtLines& all_rows,
                             const DealtLines& cols) {
  std::vector<Piece> pieces;
  Index parcel_row = 0;
  for (std::size_t t = 0; t < batch.tiles.size(); ++t) {
    const DealtLines rows = all_rows.part(batch.first_rows[t], batch.tiles[t].rows);
    if (rows.count() == 0) continue;
    pieces.push_back({rows, cols, band.from(batch.first_rows[t], batch.first_col), t, parcel_row});
    parcel_row += rows.count();
  }
  return pieces;
}

template <Scalar T>
std::vector<Shipment> shipments_of(const Batch<T>& batch, Band band, const Holdings& holdings) {
  std::vector<Shipment> shipments;
  for (std::size_t q = 0; q < holdings.cols.size(); ++q) {
    const DealtLines cols = holdings.cols[q].part(batch.first_col, batch.tiles.front().cols);
    if (cols.count() == 0) continue;
    for (std::size_t p = 0; p < holdings.rows.size(); ++p) {
      Shipment shipment{pieces_of(batch, band, holdings.rows[p], cols), std::nullopt};
      if (!holdings.ranks.empty()) shipment.rank = holdings.ranks[p * holdings.cols.size() + q];
      if (!shipment.pieces.empty()) shipments.push_back(std::move(shipment));
    }
  }
  return shipments;
}

}  // namespace

template <Scalar T>
void distribute(const CallerArray<const T>& array, const Holdings& holdings, const TileView<T>& a,
                Band band) {
  ParcelRounds rounds(a.graph(), round_bytes(a));
  for_each_batch(a, band, holdings, [&](const Batch<T>& batch) {
    const Receipt& receipt = rounds.receipt();
    const int home = batch.tiles.front().home().rank;
    std::vector<Parcel<T>> parcels;
    for (const Shipment& shipment : shipments_of(batch, band, holdings)) {
      const int holder = shipment.rank.value_or(home);
      parcels.push_back(shipment.parcel<T>(a.graph(), {holder, array.gpu}));
      pack_array(array, parcels.back());
      rounds.count(parcels.back().contents.bytes(), holder, home);
    }
    unpack_to_tiles(parcels, batch.tiles, band.covers(a), receipt);
  });
}
TESSERA_INSTANTIATE(distribute);

template <Scalar T>
void hand_back(const TileView<T>& a, Band band, const Holdings& holdings, const CallerArray<T>& array) {
  const bool leaves_gpus = a.graph().machine().on_gpu && array.memory == Memory::host;
  ParcelRounds rounds(a.graph(), round_bytes(a));
  for_each_batch(a, band, holdings, [&](const Batch<T>& batch) {
    const Receipt& receipt = rounds.receipt();
    const Home home = batch.tiles.front().home();
    const std::vector<Shipment> shipments = shipments_of(batch, band, holdings);
    std::vector<Parcel<T>> parcels;
    parcels.reserve(shipments.size());
    for (const Shipment& shipment : shipments) parcels.push_back(shipment.parcel<T>(a.graph(), home));
    pack_tiles(batch.tiles, parcels);
    for (std::size_t p = 0; p < parcels.size(); ++p) {
      // A CPU worker would spin while it waited for the parcel to leave the GPU.
      if (leaves_gpus && shipments[p].rank.value_or(home.rank) == home.rank)
        a.graph().write_back(*parcels[p].contents.datum);
      const int last = shipments[p].rank.value_or(a.graph().machine().ranks() - 1);
      for (int holder = shipments[p].rank.value_or(0); holder <= last; ++holder) {
        unpack_to_array(parcels[p], holder, array, receipt);
        rounds.count(parcels[p].contents.bytes(), home.rank, holder);
      }
    }
  });
}
TESSERA_INSTANTIATE(hand_back);

}  // namespace tessera::detail
