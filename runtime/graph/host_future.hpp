// Values that tasks hand back to the submitting thread: pivots, norms, a diagonal.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "runtime/graph/graph.hpp"

namespace tessera::detail {

// A host array on every rank, zeros at first, whose slots tasks fill.
template <class T>
class HostFuture {
  struct State {
    Graph* graph;
    std::vector<T> values;  // and one more, in which the ranks tell one another of a failure
    T stand_in;
    Writers writers{};
  };

 public:
  // In a dry run, every value is the stand-in. For numbers that is 1, which every check lets pass.
  HostFuture(Graph& graph, Index size, T stand_in = harmless_value())
      : state_(new State{&graph, std::vector<T>(static_cast<std::size_t>(size) + 1), stand_in}) {}

  // An operand, which the body gets as a std::span<T> of host memory.
  struct Slots {
    std::shared_ptr<State> state;
    std::span<T> values;

    void declare(std::vector<Access>& /*accesses*/) const {
      state->graph->executor().note_next_task_writes(state->writers);
    }

    // The task holds a lease until it ends, whether it ran or was skipped.
    [[nodiscard]] auto binder() const {
      ++state->writers.running;
      const std::shared_ptr<void> lease(nullptr, [owner = state](void* /*unused*/) {
        if (--owner->writers.running == 0) owner->graph->wake();
      });
      return [lease, slots = values](void* const*& /*addresses*/) { return slots; };
    }
  };

  [[nodiscard]] Slots slots(Index first, Index count) const {
    return {state_, {state_->values.data() + first, static_cast<std::size_t>(count)}};
  }
  [[nodiscard]] Slots slots() const { return slots(0, std::ssize(state_->values) - 1); }

  // What this rank's tasks wrote. Waits for them alone. Collective.
  [[nodiscard]] std::vector<T> get_local() { return wait_and_merge(all_bytes().last(1)); }

  // What all ranks' tasks wrote, where no slot was written twice. Collective.
  [[nodiscard]] std::vector<T> get() { return wait_and_merge(all_bytes()); }

  // For values that decide what is submitted next. In a dry run, value i is typical(i).
  template <class Typical>
  [[nodiscard]] std::vector<T> get_or(const Typical& typical) {
    std::vector<T> values = get();
    if (state_->graph->assumes_typical_values()) {
      for (Index i = 0; T & value : values) value = typical(i++);
    }
    return values;
  }

 private:
  [[nodiscard]] std::span<std::byte> all_bytes() const {
    return std::as_writable_bytes(std::span(state_->values));
  }

  std::vector<T> wait_and_merge(std::span<std::byte> shared) {
    state_->graph->wait_for(state_->writers, shared);
    state_->values.pop_back();
    if (state_->graph->machine().is_model()) std::ranges::fill(state_->values, state_->stand_in);
    return std::move(state_->values);
  }

  static T harmless_value() {
    if constexpr (Scalar<T>) return T{1};
    return T{};
  }

  std::shared_ptr<State> state_;
};

}  // namespace tessera::detail
