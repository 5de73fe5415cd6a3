#include "runtime/graph/replicas.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tessera::detail {

void Replicas::bring(DataHandle& data, Owner place, Index order) {
  std::vector<int>& holders = data.holders;
  if (std::ranges::find(holders, place.rank) != holders.end()) return;
  // The tree grows from the owner, or the rank that wrote a whole panel would be the root for all its tiles.
  const std::size_t root = holders.size() > 1 && holders[1] == data.owner.rank ? 1 : 0;
  const std::size_t position = holders.size() - root;
  const int parent = holders[root + position - std::bit_floor(position)];
  holders.push_back(place.rank);
  carrier_->carry(data, parent, place, order);
  if (holders.size() == 2) remember(data);
}

void Replicas::used_on(DataHandle& data, int gpu) {
  if (data.has_strayed || gpu == data.owner.gpu % gpus_) return;
  data.has_strayed = true;
  remember(data);
}

void Replicas::remember(DataHandle& data) {
  replicated_[&data] = data.weak_from_this();
  if (replicated_.size() > prune_at_) {
    std::erase_if(replicated_, [](const auto& entry) { return entry.second.expired(); });
    prune_at_ = 2 * replicated_.size() + 64;
  }
}

void Replicas::keep_only(DataHandle& data, int rank) {
  if (data.holders.size() > 1 && !data.has_strayed) replicated_.erase(&data);
  data.holders.assign(1, rank);
  carrier_->keep_only(data, rank);
}

void Replicas::written_by(DataHandle& data, int rank, Index order) {
  keep_only(data, rank);
  bring(data, data.owner, order);
}

void Replicas::release(DataHandle& data) {
  if (data.is_blank()) return;
  keep_only(data, data.owner.rank);
  if (std::exchange(data.has_strayed, false) && data.buffer)
    keep_on_one_gpu(data.buffer.get(), data.owner.gpu % gpus_);
}

void Replicas::release_all() {
  for (const auto& [address, weak] : std::exchange(replicated_, {})) {
    if (const std::shared_ptr<DataHandle> data = weak.lock()) release(*data);
  }
}

void Replicas::discard(DataHandle& data) {
  data.holders.clear();
  data.has_strayed = false;
  carrier_->keep_only(data, std::nullopt);
}

}  // namespace tessera::detail
