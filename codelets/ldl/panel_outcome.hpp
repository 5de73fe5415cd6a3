// What a panel of the pivoted L D Lᴴ hands back to the hosts.
#pragma once

#include <span>
#include <vector>

#include "codelets/ldl/complete_pivoting.hpp"
#include "runtime/graph/host_future.hpp"

namespace tessera::detail {

template <Scalar T>
struct PanelOutcome {
  // The order covers all of the panel's columns: first those that `d` has pivots for, then the delayed ones.
  LdlPivots<T> pivots;
  // If most were delayed: the rows that should start the next panel, counted from the first delayed one.
  std::vector<Index> wanted;
};

// Brings all three lists in one collective.
template <Scalar T>
class FutureOutcome {
 public:
  struct Column {
    Index order;
    Index wanted;  // counted from 1, or 0 for none
    Index has_pivot;
    PivotColumn<T> d;
  };

  FutureOutcome(Graph& graph, Index width) : graph_(&graph), columns_(graph, width) {}

  [[nodiscard]] auto slots() const { return columns_.slots(); }

  static void fill(std::span<Column> slots, const PanelOutcome<T>& outcome) {
    const auto& [order, d] = outcome.pivots;
    for (std::size_t j = 0; j < slots.size(); ++j) {
      slots[j] = {order[j], j < outcome.wanted.size() ? outcome.wanted[j] + 1 : 0, j < d.size() ? 1 : 0,
                  j < d.size() ? d[j] : PivotColumn<T>{}};
    }
  }

  [[nodiscard]] PanelOutcome<T> get() {
    std::vector<Column> columns = columns_.get();
    if (graph_->assumes_typical_values()) {
      // Pivots come from anywhere in the panel's square, and none is delayed.
      for (Index j = std::ssize(columns); Column & column : columns) column = {--j, 0, 1, {number(T{1}), {}}};
    }
    PanelOutcome<T> outcome;
    for (const Column& column : columns) {
      outcome.pivots.order.push_back(column.order);
      if (column.has_pivot != 0) outcome.pivots.d.push_back(column.d);
      if (column.wanted != 0) outcome.wanted.push_back(column.wanted - 1);
    }
    return outcome;
  }

 private:
  Graph* graph_;
  HostFuture<Column> columns_;
};

}  // namespace tessera::detail
