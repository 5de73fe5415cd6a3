// How a task's failure becomes the same exception on every rank.
#pragma once

#include <atomic>
#include <compare>
#include <functional>
#include <limits>
#include <mutex>
#include <optional>

#include "runtime/comm/communicator.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {

// Of several failures, the one reported is the first in the order of submission, not of execution.
struct Precedence {
  Index order = 0;
  Index position = 0;
  friend auto operator<=>(const Precedence&, const Precedence&) = default;
};

// For tasks that search a matrix together, so that the find which is reported does not depend on the tiling.
struct PlacedError : Error {
  PlacedError(const Error& error, Precedence place) : Error(error), precedence(place) {}
  Precedence precedence;
};

class Status {
 public:
  // Runs the body of the task numbered `order`, and keeps what it throws. After a failure, later tasks are
  // skipped. Any thread may call this and the next three.
  template <class Body>
  void attempt(Index order, const Body& body) noexcept {
    if (skips(order)) return;
    try {
      body();
    } catch (...) {
      record_current_exception(order);
    }
  }

  void skip_after(Index order);
  [[nodiscard]] bool skips(Index order) const { return order > last_to_run_; }
  [[nodiscard]] bool has_failed() const { return last_to_run_ != no_failure; }

  // Once no task is left: forgets the failures, and returns the first of all ranks. Collective.
  [[nodiscard]] std::optional<Error> take_first(const Communicator& comm);
  void clear();

 private:
  static constexpr Index no_failure = std::numeric_limits<Index>::max();
  void record_current_exception(Index order);

  std::atomic<Index> last_to_run_ = no_failure;
  std::mutex mutex_;
  std::optional<PlacedError> first_;
};

// Throws on every rank what the action throws on any. Collective.
void fail_together(const Communicator& comm, const std::function<void()>& action);

}  // namespace tessera::detail
