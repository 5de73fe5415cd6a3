// Values that tasks hand back to the submitting thread: pivots, norms, a diagonal.
#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "runtime/graph.hpp"

namespace tessera::detail {

// A host array on every rank, zeros at first, whose slots tasks fill.
template <class T>
class Reply {
  struct State {
    Graph* graph;
    std::vector<T> values;
    std::atomic<Index> writers = 0;
  };

 public:
  Reply(Graph& graph, Index size)
      : state_(new State{&graph, std::vector<T>(static_cast<std::size_t>(size))}) {}

  // An operand, which the body gets as a std::span<T> of host memory.
  struct Slots {
    std::shared_ptr<State> state;
    std::span<T> values;

    void declare(std::vector<Access>& /*accesses*/) const {}

    // The task holds a lease until it ends, whether it ran or was skipped.
    [[nodiscard]] auto binder() const {
      ++state->writers;
      const std::shared_ptr<void> lease(nullptr, [owner = state](void* /*unused*/) {
        if (--owner->writers == 0) owner->graph->wake();
      });
      return [lease, slots = values](void* const*& /*addresses*/) { return slots; };
    }
  };

  [[nodiscard]] Slots slots(Index first, Index count) const {
    return {state_, {state_->values.data() + first, static_cast<std::size_t>(count)}};
  }
  [[nodiscard]] Slots slots() const { return {state_, state_->values}; }

  // What this rank's tasks wrote. Waits for them alone. Collective.
  [[nodiscard]] std::vector<T> take_local() {
    state_->graph->wait_for([&] { return state_->writers == 0; });
    return std::move(state_->values);
  }

  // What all ranks' tasks wrote, where no slot was written twice. Collective.
  [[nodiscard]] std::vector<T> take() {
    std::vector<T> values = take_local();
    state_->graph->comm().merge(std::as_writable_bytes(std::span(values)));
    return values;
  }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tessera::detail
