#include "runtime/simulate/virtual_cluster.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "runtime/graph/pending_count.hpp"

namespace tessera::detail {

using Kind = SimulatedOperation::Kind;

VirtualCluster::VirtualCluster(const Machine& machine, const Costs& costs, const MemoryBudget& budget)
    : costs_(&costs),
      budget_(&budget),
      ranks_(static_cast<std::size_t>(machine.ranks()),
             Rank{.program = {},
                  .traffic = {},
                  .devices = std::vector<Device>(static_cast<std::size_t>(machine.gpus_per_rank) + 1),
                  .sends = SendQueue<Operation>(machine.tuning.sends_in_flight),
                  .node_link = {}}),
      network_cards_(static_cast<std::size_t>(costs.node_of(machine.ranks() - 1)) + 1) {}

void VirtualCluster::append(int number, double seconds, Action action, Operation operation) {
  rank(number).program.push_back({seconds, action, std::move(operation)});
  ++instructions_;
  resume(number);
  // A rank that runs out of instructions gets the next ones late, which can only make the time longer.
  const Index most = std::min<Index>(2 * PendingCount::limit * std::ssize(ranks_), 1 << 21);
  while (instructions_ > most && handle_next_event()) {
  }
}

void VirtualCluster::finish_collective(Index bytes) {
  while (in_collective_ < std::ssize(ranks_)) {
    if (!handle_next_event()) throw std::logic_error("the simulated ranks wait for one another");
  }
  in_collective_ = 0;
  double waiting = 0;
  for (const Port& card : network_cards_)
    waiting += costs_->of_waiting_behind(card.out - now_) + costs_->of_waiting_behind(card.in - now_);
  const double end =
      now_ + costs_->of_collective(bytes, waiting / static_cast<double>(network_cards_.size()));
  while (!events_.empty() && events_.top().time <= end) handle_next_event();
  now_ = end;
}

void VirtualCluster::schedule(double time, Happens what, int number, Operation operation) {
  events_.push({time, ++scheduled_, what, number, std::move(operation)});
}

bool VirtualCluster::handle_next_event() {
  if (events_.empty()) return false;
  const auto [time, number, what, where, operation] = events_.top();
  events_.pop();
  now_ = time;
  Rank& here = rank(where);
  switch (what) {
    case Happens::submitted:
      carry_out(where, here.program.front());
      here.program.pop_front();
      --instructions_;
      here.is_busy = false;
      break;
    case Happens::served: end_service(operation); break;
    case Happens::reaches_receiver: {
      double& free = port(where, operation->rank).in;
      free = std::max(free, now_) + operation->cost.busy;
      schedule(free + operation->cost.elapsed - operation->cost.busy, Happens::done, where, operation);
      break;
    }
    case Happens::done: complete(operation); break;
    case Happens::acknowledged:
      --here.pending;
      here.traffic.finish(operation->bytes);
      here.sends.finish(operation->sequence);
      start_sends(where);
      break;
  }
  resume(where);
  return true;
}

bool VirtualCluster::is_held_up(Rank& each) const {
  each.is_refilling = each.pending >= (each.is_refilling ? PendingCount::refill + 1 : PendingCount::limit);
  const auto& [seconds, action, operation] = each.program.front();
  if (action == Action::await) return !operation->is_done;
  if (action == Action::await_all) return each.pending > 0;
  return each.is_refilling || budget_->is_exceeded_by(each.traffic, each.lingering);
}

void VirtualCluster::resume(int number) {
  Rank& each = rank(number);
  if (each.is_busy || each.program.empty() || is_held_up(each)) return;
  each.is_busy = true;
  schedule(now_ + each.program.front().seconds, Happens::submitted, number);
}

void VirtualCluster::carry_out(int number, const Instruction& instruction) {
  Rank& each = rank(number);
  const auto& [seconds, action, operation] = instruction;
  if (action == Action::collective) ++in_collective_;
  if (action == Action::await_all) each.traffic.largest_message = 0;
  if (action == Action::expect) {
    ++each.pending;
    each.traffic.post(0, operation->bytes);
    operation->is_expected = true;
    if (operation->is_stalled) transmit(operation);
  }
  if (action != Action::submit) return;
  if (operation->kind == Kind::message) each.traffic.post(operation->bytes, operation->bytes);
  operation->kind == Kind::release ? each.lingering += operation->bytes : ++each.pending;
  satisfy(operation);
}

void VirtualCluster::satisfy(const Operation& operation) {
  if (--operation->waiting > 0) return;
  if (operation->kind == Kind::task) {
    lane_of(*operation).ready.push({operation->priority.key(operation->sequence), operation});
    serve_next(*operation);
  } else if (operation->kind == Kind::message) {
    rank(operation->rank)
        .sends.push({operation->peer, operation->priority, operation->sequence, operation->bytes}, operation);
    start_sends(operation->rank);
  } else {
    rank(operation->rank).lingering -= operation->bytes;
    resume(operation->rank);
  }
}

void VirtualCluster::complete(const Operation& operation) {
  if (operation->kind == Kind::message) {
    Rank& receiver = rank(operation->peer);
    --receiver.pending;
    receiver.traffic.finish(0);
    const double way_back = costs_->of_message(operation->peer, operation->rank, 0).elapsed +
                            costs_->of_waiting_behind(port(operation->peer, operation->rank).out - now_);
    schedule(now_ + way_back, Happens::acknowledged, operation->rank, operation);
  } else {
    --rank(operation->rank).pending;
  }
  operation->is_done = true;
  for (const Operation& successor : std::exchange(operation->successors, {})) satisfy(successor);
}

VirtualCluster::Lane& VirtualCluster::lane_of(const SimulatedOperation& task) {
  Device& device = rank(task.rank).devices[static_cast<std::size_t>(task.device)];
  return task.priority.urgent && task.device > 0 ? device.urgent : device.bulk;
}

void VirtualCluster::serve_next(const SimulatedOperation& like) {
  Device& device = rank(like.rank).devices[static_cast<std::size_t>(like.device)];
  Lane& lane = lane_of(like);
  if (lane.is_serving || lane.ready.empty()) return;
  const Operation task = lane.ready.top().task;
  lane.ready.pop();
  lane.is_serving = true;
  lane.end = std::max(now_, device.urgent.end) + task->cost.busy;
  if (&lane == &device.urgent) device.bulk.end += task->cost.busy;
  schedule(lane.end, Happens::served, task->rank, task);
}

void VirtualCluster::end_service(const Operation& task) {
  Lane& lane = lane_of(*task);
  if (lane.end > now_) return schedule(lane.end, Happens::served, task->rank, task);
  lane.is_serving = false;
  const double tail = task->cost.elapsed - task->cost.busy;
  // What it makes ready competes for the worker that it frees.
  tail > 0 ? schedule(now_ + tail, Happens::done, task->rank, task) : complete(task);
  serve_next(*task);
}

VirtualCluster::Port& VirtualCluster::port(int of, int towards) {
  const int node = costs_->node_of(of);
  return node == costs_->node_of(towards) ? rank(of).node_link
                                          : network_cards_[static_cast<std::size_t>(node)];
}

void VirtualCluster::start_sends(int number) {
  while (const std::optional<Operation> message = rank(number).sends.pop()) {
    (*message)->is_stalled = !(*message)->is_expected;
    if ((*message)->is_expected) transmit(*message);
  }
}

// The receiver's link takes the message while the sender's gives it, if both are free.
void VirtualCluster::transmit(const Operation& message) {
  double& free = port(message->rank, message->peer).out;
  const double start = std::max(free, now_);
  free = start + message->cost.busy;
  schedule(start, Happens::reaches_receiver, message->peer, message);
}

}  // namespace tessera::detail
