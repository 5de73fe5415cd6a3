#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/graph/reply.hpp"

namespace tessera::detail {

// A reply whose length only its task knows.
template <class Value>
class ListReply {
 public:
  ListReply(Graph& graph, Index longest) : reply_(graph, longest) {}

  struct Item {
    Value value;
    bool is_set;
  };

  [[nodiscard]] auto slots() const { return reply_.slots(); }

  static void fill(std::span<Item> slots, const std::vector<Value>& values) {
    std::ranges::transform(values, slots.begin(), [](const Value& value) { return Item{value, true}; });
  }

  [[nodiscard]] std::vector<Value> take() {
    std::vector<Value> values;
    for (const Item& item : reply_.take()) {
      if (item.is_set) values.push_back(item.value);
    }
    return values;
  }

 private:
  Reply<Item> reply_;
};

}  // namespace tessera::detail
