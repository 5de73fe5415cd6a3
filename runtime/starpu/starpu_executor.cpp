#include "runtime/starpu/starpu_executor.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

#include "runtime/graph/callers.hpp"
#include "runtime/starpu/starpu_task.hpp"

namespace tessera::detail {

void StarpuExecutor::begin_call() {
  router_.begin_call();
  if (rank_.machine->is_in_grid(rank_.comm->rank())) wake_workers();
}

void StarpuExecutor::end_call() {
  awake_.reset();
  router_.end_call();
}

void StarpuExecutor::wake_workers() {
  if (!awake_)
    awake_.emplace(rank_.machine->on_gpu ? std::optional(rank_.machine->own_gpu_allowance) : std::nullopt);
}

void StarpuExecutor::run(const PlacedTask& task, const MakeBody& make_body) {
  if (!plays(task.place.rank)) return;
  wake_workers();
  const Machine& machine = *rank_.machine;
  std::optional<int> gpu;
  try {
    task.require_room(machine.gpu_memory);
    if (task.on_gpu) gpu = task.place.gpu % machine.workers->gpu_count();
  } catch (const Error&) {
    // The task goes to a CPU worker, which will skip it.
    rank_.status->attempt(std::max<Index>(task.order - 1, 0), [] { throw; });
  }
  for (const Access& access : task.accesses) router_.provide_buffer(*access.data);
  const bool prefetches = gpu && (machine.devices > 1 || rank_.budget->bytes > machine.gpu_memory);
  launch({{task.priority, ++launched_, gpu, prefetches},
          task.order,
          task.info.name,
          make_body(),
          rank_.pending,
          rank_.status,
          rank_.tracer},
         task.accesses);
}

void StarpuExecutor::run_on_caller(const PlacedTask& task, const std::function<void(void*)>& body) {
  if (!plays(task.place.rank)) return;
  wake_workers();
  const Access access = task.accesses.front();
  Handle handle = router_.provide_buffer(*access.data);
  std::atomic<void*> memory = nullptr;
  rank_.pending->add();
  acquire(handle, {}, access.mode, [pending = rank_.pending, &memory](void* address) {
    memory = address;
    pending->wake();
    pending->finish();
  });
  work_until([&] { return memory != nullptr; });
  const InCallback in_callback;
  rank_.status->attempt(task.order, [&] { body(memory); });
  release(handle, {});
}

void StarpuExecutor::send(DataHandle& data, int from, const Destination& to, Index order) {
  if (!plays(from) && !plays(to.owner.rank)) return;
  wake_workers();
  router_.post(data, from, to, order);
}

void StarpuExecutor::keep_only(DataHandle& data, std::optional<int> rank) {
  if (rank != rank_.comm->rank()) data.buffer.reset();
}

void StarpuExecutor::write_back(DataHandle& data) {
  if (!data.buffer || !plays(data.owner.rank)) return;
  wake_workers();
  rank_.pending->add();
  acquire(data.buffer.get(), {}, Mode::read,
          [pending = rank_.pending, handle = data.buffer.get()](void* /*address*/) {
            release(handle, {});
            pending->finish();
          });
}

void StarpuExecutor::apply_flow_control() {
  constexpr Index polling_interval = 24;
  if (++submitted_ % polling_interval == 0) router_.progress();
  if (rank_.pending->size() >= PendingCount::limit)
    work_until([&] { return rank_.pending->size() <= PendingCount::refill; });
  while (router_.is_congested()) work_or_rest(false);
}

void StarpuExecutor::wait_for(Writers& writers) {
  work_until([&] { return writers.running == 0; });
}

void StarpuExecutor::wait_for_all() {
  work_until([&] { return rank_.pending->size() == 0; });
}

// A rank outside the grid has work only while it hands data over, and otherwise leaves its cores alone.
void StarpuExecutor::work_during_collective(Waited waited) {
  if (rank_.machine->is_in_grid(rank_.comm->rank()) || rank_.pending->size() > 0) return work_or_rest(true);
  awake_.reset();
  rank_.watch->check();
  rest(waited);
}

void StarpuExecutor::work_until(const std::function<bool()>& done) {
  while (!done()) work_or_rest(false);
}

// This thread shares a core with a CPU worker, so it polls only as often as helps.
void StarpuExecutor::work_or_rest(bool ranks_are_waiting) {
  using std::chrono::microseconds;
  PendingCount& pending = *rank_.pending;
  // What the listener throws fails the call as its first task would, which it can only while work is left.
  if (pending.size() > 0) {
    const InCallback in_callback;
    rank_.status->attempt(0, [&] { progress_->report_if_due(); });
  }
  if (router_.progress()) return;
  rank_.watch->check();
  if (rank_.machine->on_gpu || (ranks_are_waiting && pending.size() == 0)) {
    std::this_thread::yield();
  } else if (rank_.comm->size() == 1) {
    pending.sleep(microseconds(100'000));
  } else {
    const bool eager = router_.is_transferring() || scheduler::a_cpu_worker_is_idle();
    pending.sleep(microseconds(eager ? 20 : 500));
  }
}

}  // namespace tessera::detail
