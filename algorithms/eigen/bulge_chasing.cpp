#include "algorithms/eigen/bulge_chasing.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "codelets/entrywise/add.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "codelets/spectral/diamonds.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// How many sweeps go through a range together, or 0 if the band stays whole. A stretch of that many sweeps
// and one step more reaches into one earlier range, so two tasks lie between a group and the next.
Index sweeps_in_a_group(const Machine& machine, Index order, Index width) {
  const Index memories = std::clamp<Index>(order / machine.tuning.chase_range, 1, machine.memories());
  const Index devices = memories * (machine.devices / machine.memories());
  if (devices <= 1) return 0;
  const Index for_all_devices = order / width / (4 * devices);
  return machine.on_gpu ? std::clamp<Index>(for_all_devices, 1, 256)
                        : std::clamp<Index>(for_all_devices, 6, 32);
}

template <Scalar T>
class RangedBand {
 public:
  RangedBand(const TileView<T>& a, Index width)
      : order_(a.rows),
        width_(width),
        group_(sweeps_in_a_group(a.graph().machine(), order_, width)),
        length_(group_ == 0 ? order_ : (group_ + 1) * width) {
    const Machine& machine = a.graph().machine();
    const Index on_a_rank = machine.tuning.chase_range;
    for (Index first = 0; first < order_; first += length_) {
      const Owner owner =
          machine.owner_in_turn(order_ < 2 * on_a_rank ? 0 : first / std::max(on_a_rank, length_));
      ranges_.emplace_back(a.graph(), owner, width, first, std::min(length_, order_ - first));
    }
    gather(a);
  }

  // Fills the records, one for each side, if there are any.
  void chase_sweeps(Condensed form, const Sweeps& sweeps, const std::vector<ChaseRecord<T>>& records) const {
    if (ranges_.size() == 1) return chase<T>(critical(0), form, {sweeps}, ranges_, records, std::nullopt);
    std::array<std::vector<ChaseRecord<T>>, 2> pieces;
    for (const Sweeps& group : sweeps.split(group_)) chase_group(form, group, pieces);
    for (std::size_t side = 0; side < records.size(); ++side)
      join_records({sweeps.end()}, pieces.at(side), records[side]);
  }

  [[nodiscard]] std::vector<Real<T>> real_diagonal(Index below) const {
    HostFuture<T> future(graph(), order_ - below);
    for (const BandRange<T>& range : ranges_) {
      if (const Index count = std::min(range.end(), order_ - below) - range.first; count > 0)
        download_diagonal(range.entries({range.first + below, range.first}, count, count), future,
                          range.first);
    }
    std::vector<Real<T>> values;
    for (const T value : future.get()) values.push_back(std::real(value));
    return values;
  }

 private:
  [[nodiscard]] Graph& graph() const { return ranges_[0].storage.graph(); }

  void gather(const TileView<T>& a) const {
    const Band wanted{-width_, 0};
    a.for_each_tile(
        [&](const Tile<T>& tile, Position at) {
          for (Index col = at.col, end = at.col + tile.cols; col < end;) {
            const BandRange<T>& range = ranges_[static_cast<std::size_t>(col / length_)];
            const Tile<T> piece = part(tile, 0, col - at.col, tile.rows, std::min(end, range.end()) - col);
            if (const Band band = wanted.from(at.row, col); band.touches(piece))
              geadd(critical(0), 1, piece, 0, range.entries({at.row, col}, piece.rows, piece.cols), band);
            col += piece.cols;
          }
          tile.release_remote_copies();
        },
        wanted);
  }

  void chase_group(Condensed form, const Sweeps& group,
                   std::array<std::vector<ChaseRecord<T>>, 2>& pieces) const {
    std::optional<ChaseRecord<T>> before;
    Index begin = 0;
    for (auto j = static_cast<std::size_t>(group.first / length_); j < ranges_.size(); ++j) {
      const Index end =
          j + 1 == ranges_.size() ? Stretch::unbounded : (ranges_[j].end() - group.first - 1) / width_;
      if (end <= begin) continue;
      const Stretch stretch{group, std::exchange(begin, end), end};
      std::vector<ChaseRecord<T>> records;
      for (std::size_t side = 0; side < (form == Condensed::bidiagonal ? 2 : 1); ++side)
        pieces.at(side).push_back(records.emplace_back(graph(), ranges_[j].storage.owner(), stretch));
      const auto last = ranges_.begin() + static_cast<Index>(j);
      chase<T>(critical(group.first), form, stretch, {j == 0 ? last : last - 1, last + 1}, records, before);
      if (before) before->reflectors.release_remote_copies();
      before = records.back();
    }
  }

  Index order_;
  Index width_;
  Index group_;
  Index length_;  // of a range
  std::vector<BandRange<T>> ranges_;
};

}  // namespace

template <Scalar T>
Chased<T> chase_bulges(Condensed form, const TileView<T>& a, Index width, Keep keep) {
  Chased<T> result;
  if (a.is_empty()) return result;
  Graph& graph = a.graph();
  const RangedBand<T> band(a, width);
  const Sweeps all{a.rows, width, 0, a.rows - 1};
  Index turn = 0;
  for (const Sweeps& sweeps :
       all.split(ceil_div(std::min<Index>(a.tile(), 2048), large_diamond_sweeps) * large_diamond_sweeps)) {
    std::vector<ChaseRecord<T>> records;
    const auto record_in = [&](ChaseReflectors<T>& side) {
      side.push_back(records.emplace_back(graph, graph.machine().owner_in_turn(turn++), Stretch{sweeps}));
    };
    if (keep == Keep::reflectors) record_in(result.left);
    if (keep == Keep::reflectors && form == Condensed::bidiagonal) record_in(result.right);
    band.chase_sweeps(form, sweeps, records);
    for (const ChaseRecord<T>& record : records) record.reflectors.release_remote_copies();
    graph.progress().milestone("chase bulges", sweeps.end(), all.count);
  }
  result.d = band.real_diagonal(0);
  result.e = band.real_diagonal(1);
  return result;
}
TESSERA_INSTANTIATE(chase_bulges);

}  // namespace tessera::detail
