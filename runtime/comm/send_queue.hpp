#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "runtime/graph/priority.hpp"

namespace tessera::detail {

// A network serves what it was given in its own order. So a rank gives it only a few messages at a time, and
// keeps the others here, where the next panel's can overtake them. A simulation uses the same queue.
template <class Message>
class SendQueue {
 public:
  struct Envelope {
    int peer;
    Priority priority;
    Index sequence;  // counts this rank's submissions
    Index bytes;
  };

  explicit SendQueue(Index most_in_flight) : most_load_(most_in_flight * full_load) {}

  // For a message whose data is ready.
  void push(const Envelope& envelope, Message message) {
    by_priority_.emplace(envelope.priority.key(envelope.sequence), envelope.peer);
    waiting_.emplace(envelope.sequence, std::pair(envelope, std::move(message)));
  }

  // The next message that may set out.
  [[nodiscard]] std::optional<Message> pop() {
    const std::optional<Index> sequence = choose();
    if (!sequence) return std::nullopt;
    auto [envelope, message] = std::move(waiting_.extract(*sequence).mapped());
    by_priority_.erase(envelope.priority.key(envelope.sequence));
    in_flight_.emplace(*sequence, envelope);
    count(envelope, 1);
    return std::move(message);
  }

  // The message has arrived.
  void finish(Index sequence) { count(in_flight_.extract(sequence).mapped(), -1); }

 private:
  // Smaller messages cost mostly latency, and count as a part of one.
  static constexpr Index full_load = 24 << 10;

  [[nodiscard]] std::optional<Index> choose() {
    // Urgent messages wait only for one another. A busy peer gets half of the places, and leaves the others
    // free.
    for (const auto& [key, peer] : by_priority_) {
      const auto [is_bulk, deadline, sequence] = key;
      if ((is_bulk ? load_ : urgent_load_) >= most_load_) break;
      if (!is_bulk || 2 * load_by_peer_[peer] < most_load_) return sequence;
    }
    // Those in flight may be waiting for a rank that cannot submit their receives without an earlier message.
    if (waiting_.empty() || waiting_.begin()->first > in_flight_.begin()->first) return std::nullopt;
    return waiting_.begin()->first;
  }

  void count(const Envelope& envelope, Index sign) {
    const Index load = sign * std::clamp(envelope.bytes, full_load / 16, full_load);
    load_ += load;
    load_by_peer_[envelope.peer] += load;
    if (envelope.priority.urgent) urgent_load_ += load;
  }

  Index most_load_;
  std::map<Priority::Key, int> by_priority_;               // to the peer
  std::map<Index, std::pair<Envelope, Message>> waiting_;  // by sequence, as is the next
  std::map<Index, Envelope> in_flight_;
  Index load_ = 0;
  Index urgent_load_ = 0;
  std::map<int, Index> load_by_peer_;
};

}  // namespace tessera::detail
