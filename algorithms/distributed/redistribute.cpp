#include "algorithms/distributed/redistribute.hpp"

#include <algorithm>
#include <deque>
#include <optional>
#include <utility>

#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// Parcels go in rounds, each of a column of tiles or less. Those under way keep a rank's workers and its link
// to the GPU busy at once. Smaller pack buffers were slower, as each one waits for several threads in turn.
constexpr Index largest_round = 128 << 20;
constexpr Index buffers_in_a_round = 4;
constexpr Index smallest_buffer = 256 << 10;
constexpr std::size_t rounds_under_way = 4;

template <Scalar T>
Index round_bytes(const TileView<T>& a) {
  return std::min(a.rows * std::min(a.cols, a.tile()) * Index{sizeof(T)}, largest_round);
}

// Holds submission back until earlier rounds have been unpacked, whose memory later ones then reuse.
class BufferRounds {
 public:
  BufferRounds(Graph& graph, Index bytes)
      : graph_(&graph), limit_(bytes), staged_(static_cast<std::size_t>(graph.machine().ranks())) {}

  // For the next batch of pack buffers. Collective.
  const Receipt& receipt() {
    if (full_) {
      if (receipts_.size() == rounds_under_way) {
        static_cast<void>(receipts_.front().get_local());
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

// The same columns of some tiles that have one owner. It takes one pack buffer for each rank that holds any
// of it.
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

// Small tiles are grouped and large ones cut, so that pack buffers have about the same size whatever the
// tiles.
template <Scalar T, class Visit>
void for_each_batch(const TileView<T>& a, Band band, const LocalLayout& local, const Visit& visit) {
  if (a.is_empty()) return;
  const Index buffer_entries =
      std::max(round_bytes(a) / buffers_in_a_round, smallest_buffer) / Index{sizeof(T)};
  const Index entries = buffer_entries * std::ssize(local.rows) * std::ssize(local.cols);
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
struct SendPlan {
  std::vector<Piece> pieces;
  std::optional<int> rank;  // none for every rank

  template <Scalar T>
  [[nodiscard]] PackBuffer<T> buffer(Graph& graph, Owner owner) const {
    const Piece& last = pieces.back();
    return {pieces, scratch_tile<T>(graph, owner, last.buffer_row + last.rows.count(), last.cols.count())};
  }
};

template <Scalar T>
std::vector<Piece> pieces_of(const Batch<T>& batch, Band band, const BlockCyclicRange& all_rows,
                             const BlockCyclicRange& cols) {
  std::vector<Piece> pieces;
  Index buffer_row = 0;
  for (std::size_t t = 0; t < batch.tiles.size(); ++t) {
    const BlockCyclicRange rows = all_rows.part(batch.first_rows[t], batch.tiles[t].rows);
    if (rows.count() == 0) continue;
    pieces.push_back({rows, cols, band.from(batch.first_rows[t], batch.first_col), t, buffer_row});
    buffer_row += rows.count();
  }
  return pieces;
}

template <Scalar T>
std::vector<SendPlan> plans_of(const Batch<T>& batch, Band band, const LocalLayout& local) {
  std::vector<SendPlan> plans;
  for (std::size_t q = 0; q < local.cols.size(); ++q) {
    const BlockCyclicRange cols = local.cols[q].part(batch.first_col, batch.tiles.front().cols);
    if (cols.count() == 0) continue;
    for (std::size_t p = 0; p < local.rows.size(); ++p) {
      SendPlan plan{pieces_of(batch, band, local.rows[p], cols), std::nullopt};
      if (!local.ranks.empty()) plan.rank = local.ranks[p * local.cols.size() + q];
      if (!plan.pieces.empty()) plans.push_back(std::move(plan));
    }
  }
  return plans;
}

// Whether the array lies where all tiles do.
bool shares_a_device(const Machine& machine, Memory memory) {
  return machine.ranks() == 1 && (!machine.on_gpu || (machine.devices == 1 && memory == Memory::device));
}

}  // namespace

template <Scalar T>
void distribute(const CallerArray<const T>& array, const LocalLayout& local, const TileView<T>& a,
                Band band) {
  BufferRounds rounds(a.graph(), round_bytes(a));
  for_each_batch(a, band, local, [&](const Batch<T>& batch) {
    if (shares_a_device(a.graph().machine(), array.memory))
      return array_to_tiles(array, plans_of(batch, band, local).front().pieces, batch.tiles, band.covers(a));
    const Receipt& receipt = rounds.receipt();
    const int owner = batch.tiles.front().owner().rank;
    std::vector<PackBuffer<T>> buffers;
    for (const SendPlan& plan : plans_of(batch, band, local)) {
      const int holder = plan.rank.value_or(owner);
      buffers.push_back(plan.buffer<T>(a.graph(), {holder, array.gpu}));
      pack_array(array, buffers.back());
      rounds.count(buffers.back().contents.bytes(), holder, owner);
    }
    unpack_to_tiles(buffers, batch.tiles, band.covers(a), receipt);
  });
}
TESSERA_INSTANTIATE(distribute);

template <Scalar T>
void hand_back(const TileView<T>& a, Band band, const LocalLayout& local, const CallerArray<T>& array) {
  const bool leaves_gpus = a.graph().machine().on_gpu && array.memory == Memory::host;
  BufferRounds rounds(a.graph(), round_bytes(a));
  for_each_batch(a, band, local, [&](const Batch<T>& batch) {
    const std::vector<SendPlan> plans = plans_of(batch, band, local);
    if (shares_a_device(a.graph().machine(), array.memory))
      return tiles_to_array(batch.tiles, plans.front().pieces, array);
    const Receipt& receipt = rounds.receipt();
    const Owner owner = batch.tiles.front().owner();
    std::vector<PackBuffer<T>> buffers;
    buffers.reserve(plans.size());
    for (const SendPlan& plan : plans) buffers.push_back(plan.buffer<T>(a.graph(), owner));
    pack_tiles(batch.tiles, buffers);
    for (std::size_t p = 0; p < buffers.size(); ++p) {
      // A CPU worker would spin while it waited for the pack buffer to leave the GPU.
      if (leaves_gpus && plans[p].rank.value_or(owner.rank) == owner.rank)
        a.graph().executor().write_back(*buffers[p].contents.data);
      const int last = plans[p].rank.value_or(a.graph().machine().ranks() - 1);
      for (int holder = plans[p].rank.value_or(0); holder <= last; ++holder) {
        unpack_to_array(buffers[p], holder, array, receipt);
        rounds.count(buffers[p].contents.bytes(), owner.rank, holder);
      }
    }
  });
}
TESSERA_INSTANTIATE(hand_back);

}  // namespace tessera::detail
