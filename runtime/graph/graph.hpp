// The task graph of a context.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "runtime/comm/communicator.hpp"
#include "runtime/graph/data_handle.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/progress.hpp"
#include "runtime/graph/replicas.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/graph/task_info.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/memory/memory_budget.hpp"
#include "runtime/simulate/sim_time.hpp"
#include "runtime/starpu/starpu_task.hpp"
#include "runtime/trace/tracer.hpp"

namespace tessera::detail {

class MessageRouter;
class Simulator;

// Every rank submits the same tasks in the same order, and each runs those that fall to it. A task that
// uses data from elsewhere turns into messages on the ranks concerned, and into nothing on the others.
class Graph : public std::enable_shared_from_this<Graph> {
 public:
  Graph(MPI_Comm comm, const Options& options);
  // For a dry run, in which this process alone takes note of what every rank would do.
  explicit Graph(const MachineModel& model);
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] Transport transport() const;
  [[nodiscard]] Tracer& tracer() { return tracer_; }
  [[nodiscard]] Progress& progress() { return progress_; }
  [[nodiscard]] Replicas& replicas() { return replicas_; }
  [[nodiscard]] MemoryBudget& budget() { return budget_; }
  [[nodiscard]] const MemoryBudget& budget() const { return budget_; }

  // Grows with every task and message submitted, and is the same on all ranks.
  [[nodiscard]] Index order() const { return order_; }
  // Numbers the matrices that callers make, alike on all ranks.
  [[nodiscard]] Index next_serial() { return ++serial_; }

  // Wakes the workers, calls `submit_all`, and waits for its tasks. Everything below belongs inside it.
  void run(const std::function<void()>& submit_all);

  // See task.hpp for the typed form. `make_body` is called on the rank that runs the task.
  void submit(const TaskInfo& info, Runs runs, std::span<const Access> accesses,
              const std::function<std::unique_ptr<Body>()>& make_body);

  // Like a task at the data handle's owner, but on the calling thread and in host memory.
  void run_on_caller(Access access, const std::function<void(void*)>& body);

  // Copies the data handle to host memory in the background, so that it can leave its GPU at no cost.
  void write_back(DataHandle& data);

  // Waits for every task, and throws the first failure. Collective.
  void wait();

  // Waits until `done` holds on this rank, while later tasks go on. Throws as `wait` does, if a task has
  // failed by then on any rank. Whoever makes it hold calls `wake`. Collective.
  void wait_for(const std::function<bool()>& done);
  void wake() { pending_.wake(); }

  // Null unless this is a dry run.
  [[nodiscard]] Simulator* simulator() const { return simulator_.get(); }

  // For an algorithm whose next tasks depend on values. In a dry run, which has none, it returns true, and
  // the algorithm takes typical ones.
  [[nodiscard]] bool assumes_typical_values();

 private:
  void launch_here(const TaskInfo& info, std::optional<int> gpu, std::span<const Access> accesses,
                   std::unique_ptr<Body> body);
  void gather_inputs(std::span<const Access> accesses, Owner place);
  void publish_outputs(std::span<const Access> accesses, int rank);
  void write_zeros(DataHandle& data);
  void apply_flow_control();
  void work_until(const std::function<bool()>& done);
  void work_or_rest(bool ranks_are_waiting);

  bool running_ = false;  // the communicator asks while the rest is being made
  PendingCount pending_;
  Status status_;
  Tracer tracer_;
  Progress progress_;
  MemoryBudget budget_;
  Communicator comm_;
  Machine machine_;
  std::unique_ptr<MessageRouter> router_;  // exactly one of these two exists
  std::unique_ptr<Simulator> simulator_;
  Replicas replicas_;
  Index order_ = 0;
  Index serial_ = 0;
  Index last_poll_ = 0;
};

}  // namespace tessera::detail
