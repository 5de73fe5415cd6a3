// A task as StarPU sees it.
#pragma once

#include <memory>
#include <span>

#include "runtime/backlog.hpp"
#include "runtime/datum.hpp"
#include "runtime/journal.hpp"
#include "runtime/scheduler.hpp"
#include "runtime/status.hpp"
#include "runtime/worker.hpp"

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
