// A task as StarPU sees it.
#pragma once

#include <memory>
#include <span>

#include "runtime/graph/executor.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/starpu/scheduler.hpp"
#include "runtime/trace/tracer.hpp"

namespace tessera::detail {

struct StarpuTask : scheduler::SchedulingInfo {
  Index order;
  const char* name;
  std::unique_ptr<Body> body;
  PendingCount* pending;
  Status* status;
  Tracer* tracer;
  Tracer::Clock::time_point start{};
  int worker = 0;
  bool is_timed_by_gpu = false;
};

// Hands the task to StarPU, which runs it once the earlier uses of its data allow. They have their buffers.
void launch(StarpuTask work, std::span<const Access> accesses);

}  // namespace tessera::detail
