#include "runtime/replicas.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tessera::detail {

Handle local_handle(Datum& datum) {
  if (!datum.buffer) datum.buffer = make_buffer(datum.bytes, datum.capacity);
  return datum.buffer.get();
}

void Replicas::bring(Datum& datum, int rank, Index order) {
  if (std::ranges::find(datum.holders, rank) != datum.holders.end()) return;
  const std::size_t position = datum.holders.size();
  const int parent = datum.holders[position - std::bit_floor(position)];
  datum.holders.push_back(rank);
  if (rank_ == parent) mailbox_->send(local_handle(datum), datum.bytes, rank, order);
  if (rank_ == rank) mailbox_->receive(local_handle(datum), datum.bytes, parent, order);

  if (position == 1) replicated_[&datum] = datum.weak_from_this();
  if (replicated_.size() > prune_at_) {
    std::erase_if(replicated_, [](const auto& entry) { return entry.second.expired(); });
    prune_at_ = 2 * replicated_.size() + 64;
  }
}

void Replicas::keep_only(Datum& datum, int rank) {
  if (datum.holders.size() > 1) replicated_.erase(&datum);
  datum.holders.assign(1, rank);
  if (rank != rank_) datum.buffer.reset();
}

void Replicas::written_by(Datum& datum, int rank, Index order) {
  keep_only(datum, rank);
  bring(datum, datum.home.rank, order);
}

void Replicas::release(Datum& datum) {
  if (!datum.is_blank()) keep_only(datum, datum.home.rank);
}

void Replicas::release_all() {
  for (const auto& [address, weak] : std::exchange(replicated_, {})) {
    if (const std::shared_ptr<Datum> datum = weak.lock()) release(*datum);
  }
}

void Replicas::discard(Datum& datum) {
  release(datum);
  datum.holders.clear();
  datum.buffer.reset();
}

}  // namespace tessera::detail
