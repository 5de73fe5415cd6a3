// The task graph of a context.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "runtime/backlog.hpp"
#include "runtime/communicator.hpp"
#include "runtime/datum.hpp"
#include "runtime/job.hpp"
#include "runtime/journal.hpp"
#include "runtime/machine.hpp"
#include "runtime/mailbox.hpp"
#include "runtime/priority.hpp"
#include "runtime/progress.hpp"
#include "runtime/replicas.hpp"
#include "runtime/status.hpp"

namespace tessera::detail {

struct TaskInfo {
  const char* name;
  Priority priority{};
  // By default a task runs at the home of the first datum that it writes, or else of the first it reads.
  std::optional<Home> place{};
};

enum class Runs : std::uint8_t { on_device, on_cpu };

// Every rank submits the same tasks in the same order, and each runs those that fall to it. A task that
// uses data from elsewhere turns into messages on the ranks concerned, and into nothing on the others.
class Graph : public std::enable_shared_from_this<Graph> {
 public:
  Graph(MPI_Comm comm, const Options& options);

  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] const Machine& machine() const { return machine_; }
  [[nodiscard]] Journal& journal() { return journal_; }
  [[nodiscard]] Progress& progress() { return progress_; }
  [[nodiscard]] Replicas& replicas() { return replicas_; }

  // Grows with every task and message submitted, and is the same on all ranks.
  [[nodiscard]] Index order() const { return order_; }

  // Wakes the workers, calls `submit_all`, and waits for its tasks. Everything below belongs inside it.
  void run(const std::function<void()>& submit_all);

  // See task.hpp for the typed form. `make_body` is called on the rank that runs the task.
  void submit(const TaskInfo& info, Runs runs, std::span<const Access> accesses,
              const std::function<std::unique_ptr<Body>()>& make_body);

  // Like a task at the datum's home, but on the calling thread and in host memory.
  void run_on_caller(Access access, const std::function<void(void*)>& body);

  // Waits for every task, and throws the first failure. Collective.
  void wait();

  // Waits until `done` holds on this rank, while later tasks go on. Throws as `wait` does, if a task has
  // failed by then on any rank. Whoever makes it hold calls `wake`. Collective.
  void wait_for(const std::function<bool()>& done);
  void wake() { backlog_.wake(); }

  // The bytes that the rank with the largest share needs for the matrices alive.
  Index reserved_bytes = 0;

 private:
  void gather_inputs(std::span<const Access> accesses, int rank);
  void publish_outputs(std::span<const Access> accesses, int rank);
  void write_zeros(Datum& datum);
  void work_until(const std::function<bool()>& done);
  void work_or_rest(bool ranks_are_waiting);

  Backlog backlog_;
  Status status_;
  Journal journal_;
  Progress progress_;
  Communicator comm_;
  Mailbox mailbox_;
  Replicas replicas_;
  Machine machine_;
  Index order_ = 0;
  Index last_poll_ = 0;
  bool running_ = false;
};

}  // namespace tessera::detail
