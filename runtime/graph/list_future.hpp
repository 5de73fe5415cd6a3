#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/graph/host_future.hpp"

namespace tessera::detail {

// A future whose length only its task knows.
template <class Value>
class ListFuture {
 public:
  ListFuture(Graph& graph, Index longest) : future_(graph, longest) {}

  struct Item {
    Value value;
    bool is_set;
  };

  [[nodiscard]] auto slots() const { return future_.slots(); }

  static void fill(std::span<Item> slots, const std::vector<Value>& values) {
    std::ranges::transform(values, slots.begin(), [](const Value& value) { return Item{value, true}; });
  }

  [[nodiscard]] std::vector<Value> get() {
    std::vector<Value> values;
    for (const Item& item : future_.get()) {
      if (item.is_set) values.push_back(item.value);
    }
    return values;
  }

 private:
  HostFuture<Item> future_;
};

}  // namespace tessera::detail
