#include "runtime/graph/replicas.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tessera::detail {

void Replicas::bring(Datum& datum, Home place, Index order) {
  std::vector<int>& holders = datum.holders;
  if (std::ranges::find(holders, place.rank) != holders.end()) return;
  // The tree grows from the home, or the rank that wrote a whole panel would be the root for all its tiles.
  const std::size_t root = holders.size() > 1 && holders[1] == datum.home.rank ? 1 : 0;
  const std::size_t position = holders.size() - root;
  const int parent = holders[root + position - std::bit_floor(position)];
  holders.push_back(place.rank);
  carrier_->carry(datum, parent, place, order);
  if (holders.size() == 2) remember(datum);
}

void Replicas::used_on(Datum& datum, int gpu) {
  if (datum.has_strayed || gpu == datum.home.gpu % gpus_) return;
  datum.has_strayed = true;
  remember(datum);
}

void Replicas::remember(Datum& datum) {
  replicated_[&datum] = datum.weak_from_this();
  if (replicated_.size() > prune_at_) {
    std::erase_if(replicated_, [](const auto& entry) { return entry.second.expired(); });
    prune_at_ = 2 * replicated_.size() + 64;
  }
}

void Replicas::keep_only(Datum& datum, int rank) {
  if (datum.holders.size() > 1 && !datum.has_strayed) replicated_.erase(&datum);
  datum.holders.assign(1, rank);
  carrier_->keep_only(datum, rank);
}

void Replicas::written_by(Datum& datum, int rank, Index order) {
  keep_only(datum, rank);
  bring(datum, datum.home, order);
}

void Replicas::release(Datum& datum) {
  if (datum.is_blank()) return;
  keep_only(datum, datum.home.rank);
  if (std::exchange(datum.has_strayed, false) && datum.buffer)
    keep_on_one_gpu(datum.buffer.get(), datum.home.gpu % gpus_);
}

void Replicas::release_all() {
  for (const auto& [address, weak] : std::exchange(replicated_, {})) {
    if (const std::shared_ptr<Datum> datum = weak.lock()) release(*datum);
  }
}

void Replicas::discard(Datum& datum) {
  datum.holders.clear();
  datum.has_strayed = false;
  carrier_->keep_only(datum, std::nullopt);
}

}  // namespace tessera::detail
