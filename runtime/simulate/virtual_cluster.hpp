// A discrete-event simulation of ranks that submit, schedule and send as real ones do.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <queue>
#include <tuple>
#include <vector>

#include "runtime/comm/send_queue.hpp"
#include "runtime/machine/machine.hpp"
#include "runtime/memory/memory_budget.hpp"
#include "runtime/simulate/costs.hpp"

namespace tessera::detail {

// The longest chain of tasks and messages that leads somewhere.
struct CriticalPath {
  double seconds = 0;
  Index tasks = 0;

  void include(const CriticalPath& other) {
    if (other.seconds > seconds) *this = other;
  }
};

struct SimulatedOperation;
using Operation = std::shared_ptr<SimulatedOperation>;

struct SimulatedOperation {
  // The last stands for a copy that is freed once its users are done.
  enum class Kind : std::uint8_t { task, message, release };

  Kind kind = Kind::task;
  bool is_done = false;
  bool is_expected = false;  // a message whose receiver has submitted it
  bool is_stalled = false;   // or one that has set out before then
  int rank = 0;
  int peer = 0;     // of a message
  int device = 0;   // of a task: 0 for the CPUs, or 1 + its GPU
  int waiting = 1;  // for its own submission, and for those whose successor it is
  Priority priority;
  Index sequence = 0;
  Index bytes = 0;
  Cost cost;
  CriticalPath path;
  std::vector<Operation> successors;
};

class VirtualCluster {
 public:
  // What a rank's submitting thread does, in turn.
  enum class Action : std::uint8_t { submit, expect, rest, await, await_all, collective };

  VirtualCluster(const Machine& machine, const Costs& costs, const MemoryBudget& budget);

  // The thread first spends so many seconds. The simulation trails behind these calls by a bounded amount.
  void append(int number, double seconds, Action action, Operation operation = nullptr);

  // Simulates until all ranks, whose last action is `collective`, have left it.
  void finish_collective(Index bytes);

  [[nodiscard]] double now() const { return now_; }

 private:
  struct Instruction {
    double seconds;
    Action action;
    Operation operation;
  };
  struct ReadyTask {
    Priority::Key place_in_queue;
    Operation task;

    bool operator<(const ReadyTask& other) const { return place_in_queue > other.place_in_queue; }
  };
  // Serves one task at a time.
  struct Lane {
    std::priority_queue<ReadyTask> ready;
    bool is_serving = false;
    double end = 0;
  };
  // On a GPU, urgent tasks interrupt the others.
  struct Device {
    Lane bulk;
    Lane urgent;
  };
  // When each direction is free.
  struct Port {
    double out = 0;
    double in = 0;
  };
  struct Rank {
    std::deque<Instruction> program;
    bool is_busy = false;  // with the first instruction's seconds
    bool is_refilling = false;
    Index pending = 0;
    Index lingering = 0;
    Traffic traffic;
    std::vector<Device> devices;
    SendQueue<Operation> sends;
    Port node_link;
  };
  enum class Happens : std::uint8_t { submitted, served, reaches_receiver, done, acknowledged };
  struct Event {
    double time;
    Index number;
    Happens what;
    int rank;
    Operation operation;

    bool operator<(const Event& other) const {
      return std::tie(time, number) > std::tie(other.time, other.number);
    }
  };

  Rank& rank(int number) { return ranks_[static_cast<std::size_t>(number)]; }
  Port& port(int of, int towards);
  Lane& lane_of(const SimulatedOperation& task);
  void schedule(double time, Happens what, int number, Operation operation = nullptr);
  bool handle_next_event();

  [[nodiscard]] bool is_held_up(Rank& each) const;
  void resume(int number);
  void carry_out(int number, const Instruction& instruction);
  void satisfy(const Operation& operation);
  void complete(const Operation& operation);

  void serve_next(const SimulatedOperation& like);
  void end_service(const Operation& task);
  void start_sends(int number);
  void transmit(const Operation& message);

  const Costs* costs_;
  const MemoryBudget* budget_;
  std::vector<Rank> ranks_;
  std::vector<Port> network_cards_;  // one for each node
  std::priority_queue<Event> events_;
  double now_ = 0;
  Index scheduled_ = 0;
  Index instructions_ = 0;
  Index in_collective_ = 0;
};

}  // namespace tessera::detail
