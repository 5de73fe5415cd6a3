// Values that tasks hand back to the submitting thread: pivots, norms, a diagonal.
#pragma once

#include <algorithm>
#include <atomic>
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
    std::vector<T> values;
    T stand_in;
    std::atomic<Index> writers = 0;
    SimTime filled{};  // in a dry run
  };

 public:
  // In a dry run, every value is the stand-in. For numbers that is 1, which every check lets pass.
  HostFuture(Graph& graph, Index size, T stand_in = harmless_value())
      : state_(new State{&graph, std::vector<T>(static_cast<std::size_t>(size)), stand_in}) {}

  // An operand, which the body gets as a std::span<T> of host memory.
  struct Slots {
    std::shared_ptr<State> state;
    std::span<T> values;

    void declare(std::vector<Access>& /*accesses*/) const {
      if (Simulator* simulator = state->graph->simulator()) note_end_of_next_task(*simulator, state->filled);
    }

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
  [[nodiscard]] std::vector<T> get_local() {
    if (Simulator* simulator = state_->graph->simulator()) {
      wait_until(*simulator, state_->filled);
      std::ranges::fill(state_->values, state_->stand_in);
    }
    state_->graph->wait_for([&] { return state_->writers == 0; });
    return std::move(state_->values);
  }

  // What all ranks' tasks wrote, where no slot was written twice. Collective.
  [[nodiscard]] std::vector<T> get() {
    std::vector<T> values = get_local();
    state_->graph->comm().merge(std::as_writable_bytes(std::span(values)));
    return values;
  }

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
  static T harmless_value() {
    if constexpr (Scalar<T>) return T{1};
    return T{};
  }

  std::shared_ptr<State> state_;
};

}  // namespace tessera::detail
