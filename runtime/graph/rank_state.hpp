#pragma once

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/peer_watch.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/memory/memory_budget.hpp"
#include "runtime/trace/tracer.hpp"

namespace tessera::detail {

// What a graph shares with the parts that run its tasks and move its data.
struct RankState {
  const Communicator* comm;
  const Machine* machine;
  const MemoryBudget* budget;
  PendingCount* pending;
  Status* status;
  Tracer* tracer;
  PeerWatch* watch;
};

}  // namespace tessera::detail
