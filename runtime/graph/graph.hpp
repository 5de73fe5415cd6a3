// The task graph of a context.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "runtime/comm/communicator.hpp"
#include "runtime/comm/peer_watch.hpp"
#include "runtime/graph/executor.hpp"
#include "runtime/graph/pending_count.hpp"
#include "runtime/graph/progress.hpp"
#include "runtime/graph/replicas.hpp"
#include "runtime/graph/status.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/memory/memory_budget.hpp"
#include "runtime/trace/tracer.hpp"

namespace tessera::detail {

// Every rank submits the same tasks in the same order, and each runs those that fall to it. A task that
// uses data from elsewhere turns into messages on the ranks concerned, and into nothing on the others.
// With `among`, those others need not even see it.
class Graph : public std::enable_shared_from_this<Graph> {
 public:
  Graph(MPI_Comm comm, const Options& options);
  // For a dry run, in which this process alone plays every rank.
  explicit Graph(const MachineModel& model);

  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] const PeerWatch& watch() const { return watch_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] const FullTuning& tuning() const { return machine_.tuning; }
  [[nodiscard]] Executor& executor() const { return *executor_; }
  [[nodiscard]] Tracer& tracer() { return tracer_; }
  [[nodiscard]] Progress& progress() { return progress_; }
  [[nodiscard]] Replicas& replicas() { return replicas_; }
  [[nodiscard]] MemoryBudget& budget() { return budget_; }
  [[nodiscard]] const MemoryBudget& budget() const { return budget_; }

  // Never falls as tasks and messages are submitted, and is the same on all ranks.
  [[nodiscard]] Index order() const { return order_; }
  // The tasks and messages that this rank has seen, its own or not.
  [[nodiscard]] Index submissions() const { return submissions_; }
  // Numbers the matrices that callers make, alike on all ranks.
  [[nodiscard]] Index next_serial() { return ++serial_; }

  // Wakes the workers, calls `submit_all`, and waits for its tasks. Everything below belongs inside it.
  void run(const std::function<void()>& submit_all);

  // See task.hpp for the typed form. `make_body` is called on the rank that runs the task.
  void submit(const TaskInfo& info, Runs runs, std::span<const Access> accesses, const MakeBody& make_body);

  // Like a task at the data's owner, but on the calling thread and in host memory.
  void run_on_caller(Access access, const std::function<void(void*)>& body);

  // Gives blank data its zeros, as a task that read it would.
  void materialize(DataHandle& data);

  // Sends the data ahead of the tasks that will read it, to the destinations in their order.
  void broadcast(DataHandle& data, std::span<const Destination> to, Broadcast shape = Broadcast::automatic);

  // Only these ranks call `submit_some`. Its tasks and messages stay among them, and it waits for none. Data
  // that the other ranks know must have the same holders afterwards as before.
  void among(std::span<const int> ranks, const std::function<void()>& submit_some);
  [[nodiscard]] bool is_among_some_ranks() const { return !submitting_.empty(); }

  // Waits for every task, and throws the first failure. Collective.
  void wait();

  // Waits for this rank's writers, while later tasks go on, and then merges `shared` over the ranks. Its last
  // byte is spare. Throws as `wait` does, if a task has failed by then on any rank. Collective.
  void wait_for(Writers& writers, std::span<std::byte> shared);
  void wake() { pending_.wake(); }

  // For an algorithm whose next tasks depend on values. In a dry run, which has none, it returns true, and
  // the algorithm takes typical ones.
  [[nodiscard]] bool assumes_typical_values() { return executor_->assumes_typical_values(); }

 private:
  // Around the executor's part, sends the inputs and publishes the outputs.
  template <class Execute>
  void place_task(const TaskInfo& info, bool on_gpu, std::span<const Access> accesses,
                  const Execute& execute);
  void send(DataHandle& data, int from, const Destination& to);
  void work_during_collective(Waited waited);
  void require_submitting(int rank) const;
  Index next_order() { return is_among_some_ranks() ? order_ : ++order_; }

  Executor* running_ = nullptr;  // during a call; the communicator asks while the rest is being made
  PendingCount pending_;
  Status status_;
  Tracer tracer_;
  Progress progress_;
  MemoryBudget budget_;
  Communicator comm_;
  PeerWatch watch_{comm_};
  Machine machine_;
  std::unique_ptr<Executor> executor_;
  Replicas replicas_;
  std::span<const int> submitting_;  // empty for all ranks
  Index order_ = 0;
  Index submissions_ = 0;
  Index serial_ = 0;
};

}  // namespace tessera::detail
