// Timed tasks and messages, which take the same ways as an algorithm's. All are collective.
#pragma once

#include <optional>
#include <vector>

#include "runtime/graph/graph.hpp"

namespace tessera::detail {

// Whom each rank sends to, if anyone.
using Partners = std::vector<std::optional<int>>;

// These two throw `device` if a tile arrives changed.
void exchange_between_all_ranks(Graph& graph);
// The bytes a second that each rank sends, while all do.
[[nodiscard]] std::vector<double> sending_rates(Graph& graph, const Partners& partners);

// What a message adds to a chain of tasks.
[[nodiscard]] double latency_between(Graph& graph, int one, int other);

// The flop/s of one device on each rank of the grid, while all multiply.
[[nodiscard]] std::vector<double> product_rates(Graph& graph);

}  // namespace tessera::detail
