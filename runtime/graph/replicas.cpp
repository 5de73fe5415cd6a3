#include "runtime/graph/replicas.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace tessera::detail {
namespace {

// Who sends to the next rank that joins.
int binomial_parent(std::span<const int> tree) { return tree[tree.size() - std::bit_floor(tree.size())]; }

void set_settled(const DataHandle& data, bool is_settled) {
  if (data.settled) *data.settled = static_cast<char>(is_settled);
}

}  // namespace

void Replicas::bring(DataHandle& data, const Destination& to) {
  if (data.is_held_by(to.owner.rank)) return;
  // The tree grows from the owner, or the rank that wrote a whole panel would be the root for all its tiles.
  const bool skips_writer = data.holders.size() > 1 && data.holders[1] == data.owner.rank;
  add_holder(data, binomial_parent(std::span(data.holders).subspan(skips_writer ? 1 : 0)), to);
}

void Replicas::broadcast(DataHandle& data, std::span<const Destination> to, Broadcast shape) {
  const auto holds = [&](const Destination& each) { return data.is_held_by(each.owner.rank); };
  const auto root = std::ranges::find_if(to, holds);
  std::vector<int> tree{root == to.end() ? data.holders.back() : root->owner.rank};
  for (const Destination& next : to) {
    if (holds(next)) continue;
    add_holder(data, shape == Broadcast::chain ? tree.back() : binomial_parent(tree), next);
    tree.push_back(next.owner.rank);
  }
}

void Replicas::add_holder(DataHandle& data, int parent, const Destination& to) {
  send_(data, parent, to);
  data.holders.push_back(to.owner.rank);
  set_settled(data, false);
  if (data.holders.size() == 2) remember(data);
}

void Replicas::used_on(DataHandle& data, int gpu) {
  if (gpus_ <= 1 || data.has_strayed || gpu % gpus_ == data.owner.gpu % gpus_) return;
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
  set_settled(data, true);
  executor_->keep_only(data, rank);
}

void Replicas::written_by(DataHandle& data, int rank, Priority priority) {
  keep_only(data, rank);
  bring(data, {data.owner, priority});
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
  set_settled(data, false);
  data.has_strayed = false;
  executor_->keep_only(data, std::nullopt);
}

}  // namespace tessera::detail
