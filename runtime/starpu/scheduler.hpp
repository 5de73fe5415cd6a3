// Tessera's StarPU scheduling policy. It needs no performance models, so a first run is as fast as any,
// and idle CPU workers sleep, so ranks can share a core.
#pragma once

#include <functional>
#include <optional>

#include "runtime/graph/priority.hpp"

struct starpu_sched_policy;  // NOLINT(readability-identifier-naming): StarPU's name

namespace tessera::detail::scheduler {

// Each is a thread and a stream. The reserved ones take urgent tasks alone, so a panel never queues.
inline constexpr int workers_per_gpu = 6;
inline constexpr int reserved_workers_per_gpu = 3;

// What the argument of every StarPU task points to.
struct SchedulingInfo {
  Priority priority;
  Index sequence = 0;       // of submission on this rank
  std::optional<int> gpu;   // among this rank's; none for the CPU
  bool prefetches = false;  // whether its data may be elsewhere, and should set out while it queues
  Index prefetched_bytes = 0;
};

// Each worker calls `settle` on its own thread, before its first task.
starpu_sched_policy* policy(std::function<void()> settle);

// The bytes of tiles that each GPU can hold.
void set_gpu_memory(Index bytes);

// GPU workers poll while a call on a GPU context runs, and otherwise sleep.
void add_gpu_calls(int change);

[[nodiscard]] bool a_cpu_worker_is_idle();

}  // namespace tessera::detail::scheduler
