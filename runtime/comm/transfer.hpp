#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/graph/priority.hpp"
#include "runtime/memory/buffer.hpp"
#include "runtime/trace/tracer.hpp"

namespace tessera::detail {

// One end of a message.
struct Transfer {
  Handle handle;
  Index bytes;
  Location location;
  int peer;
  Index number;  // counts the messages between the two in this direction
  Index order;
  bool outgoing;
  Priority priority{};
  Index sequence = 0;       // counts this rank's messages
  void* address = nullptr;  // once the tasks before it are done with the buffer
  Tracer::Clock::time_point start{};
};

// Tells the owner of the transfers that one has ended. It is `empty` if a failure has left nothing to send.
using Finish = std::function<void(const Transfer& transfer, bool empty)>;

// What other threads hand to the submitting thread.
template <class Item>
class Inbox {
 public:
  void put(Item item) {
    const std::scoped_lock lock(mutex_);
    items_.push_back(std::move(item));
  }

  [[nodiscard]] std::vector<Item> take_all() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(items_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<Item> items_;
};

}  // namespace tessera::detail
