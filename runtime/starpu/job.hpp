// A task as StarPU sees it.
#pragma once

#include <memory>
#include <span>

#include "runtime/graph/backlog.hpp"
#include "runtime/graph/datum.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/starpu/scheduler.hpp"
#include "runtime/starpu/worker.hpp"
#include "runtime/trace/journal.hpp"

namespace tessera::detail {

// Gets the address of each datum, in the order in which they were declared.
class Body {
 public:
  virtual ~Body() = default;
  virtual void run(cpu::Worker& worker, void* const* addresses) = 0;
  virtual void run(gpu::Worker& worker, void* const* addresses) = 0;
};

struct Job : scheduler::Ticket {
  const char* name;
  std::unique_ptr<Body> body;
  Backlog* backlog;
  Status* status;
  Journal* journal;
  Journal::Clock::time_point start{};
  int worker = 0;
  bool is_timed_by_gpu = false;
};

// Hands the job to StarPU, which runs it once the earlier uses of its data allow. They have their buffers.
void launch(Job job, std::span<const Access> accesses);

}  // namespace tessera::detail
