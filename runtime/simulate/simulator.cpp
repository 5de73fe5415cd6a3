#include "runtime/simulate/simulator.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tessera::detail {
namespace {

using Action = VirtualCluster::Action;

void follow(const Operation& earlier, const Operation& later) {
  if (!earlier || earlier == later) return;
  later->path.include(earlier->path);
  if (earlier->is_done) return;
  earlier->successors.push_back(later);
  ++later->waiting;
}

// Readers follow the last writer, and a writer follows them too.
void use(SimulatedCopies::Copy& copy, Mode mode, const Operation& user) {
  follow(copy.writer, user);
  if (mode == Mode::read) {
    if (std::has_single_bit(copy.readers.size()))
      std::erase_if(copy.readers, [](const Operation& reader) { return reader->is_done; });
    return copy.readers.push_back(user);
  }
  for (const Operation& reader : std::exchange(copy.readers, {})) follow(reader, user);
  copy.writer = user;
}

}  // namespace

SimulatedCopies::~SimulatedCopies() {
  if (const std::shared_ptr<Simulator*> alive = simulator.lock())
    (*alive)->release_copies(*this, std::nullopt);
}

Simulator::Simulator(const MachineModel& model, const Machine& machine, const MemoryBudget& budget)
    : machine_(&machine),
      budget_(&budget),
      costs_(model),
      cluster_(machine, costs_, budget),
      ranks_(static_cast<std::size_t>(machine.ranks())) {}

SimulatedCopies::Copy& Simulator::copy_on(DataHandle& data, int number) {
  if (!data.simulated) data.simulated = std::make_shared<SimulatedCopies>(self_, data);
  std::vector<SimulatedCopies::Copy>& copies = data.simulated->copies;
  auto copy = std::ranges::find(copies, number, &SimulatedCopies::Copy::rank);
  if (copy == copies.end()) {
    rank(number).memory.held += data.capacity;
    note_memory(number, 0);
    copy = copies.insert(copy, {number, {}, {}});
  }
  if (std::exchange(copy->last_forecast, forecasts_) != forecasts_)
    largest_working_set_ = std::max(largest_working_set_, rank(number).working_set += data.capacity);
  return *copy;
}

void Simulator::note_memory(int number, Index scratch) {
  MemoryAccount& memory = rank(number).memory;
  memory.note_peak(budget_->in_flight_limit(memory.largest_message), scratch);
}

Operation Simulator::new_operation(SimulatedOperation::Kind kind, int number, Priority priority, Cost cost) {
  if (kind != SimulatedOperation::Kind::release) {
    if (submitting_.empty()) ++seen_by_all_;
    for (const int each : submitting_) ++rank(each).seen;
  }
  Operation operation = std::make_shared<SimulatedOperation>();
  operation->kind = kind;
  operation->rank = number;
  operation->priority = priority;
  operation->sequence = ++sequence_;
  operation->cost = cost;
  operation->path = submission_path_;
  return operation;
}

void Simulator::append(int number, double seconds, Action action, const Operation& operation) {
  Rank& each = rank(number);
  const Index seen = seen_by_all_ + each.seen;
  const auto walked = static_cast<double>(seen - std::exchange(each.paid_for, seen));
  cluster_.append(number, seconds + walked * Costs::to_walk_past, action, operation);
}

Operation Simulator::add_task(const PlacedTask& task) {
  const Work& work = task.info.work;
  const int number = task.place.rank;
  Index bytes = 0;
  for (const Access& access : task.accesses)
    bytes += access.mode == Mode::update ? 2 * access.bytes : access.bytes;
  Operation operation = new_operation(SimulatedOperation::Kind::task, number, task.priority,
                                      costs_.of_task(work, task.on_gpu, work.bytes > 0 ? work.bytes : bytes));
  if (task.on_gpu) operation->device = 1 + static_cast<int>(task.place.gpu % machine_->gpus_per_rank);
  for (const Access& access : task.accesses) use(copy_on(*access.data, number), access.mode, operation);
  operation->path = {operation->path.seconds + operation->cost.elapsed, operation->path.tasks + 1};
  longest_path_.include(operation->path);
  for (Writers* writers : std::exchange(futures_, {})) writers->simulated.push_back(operation);
  if (work.scratch > 0) note_memory(number, work.scratch);
  append(number, Costs::to_submit, Action::submit, operation);
  return operation;
}

void Simulator::run(const PlacedTask& task, const MakeBody& /*make_body*/) {
  task.require_room(machine_->gpu_memory);
  add_task(task);
  ++rank(task.place.rank).counts.tasks;
  rank(task.place.rank).counts.flops += task.info.work.flops;
}

void Simulator::run_on_caller(const PlacedTask& task, const std::function<void(void*)>& /*body*/) {
  append(task.place.rank, 0, Action::await, add_task(task));
}

void Simulator::send(DataHandle& data, int from, const Destination& to, Index /*order*/) {
  const Operation message = new_operation(SimulatedOperation::Kind::message, from, to.priority,
                                          costs_.of_message(from, to.owner.rank, data.bytes));
  message->peer = to.owner.rank;
  message->bytes = data.bytes;
  for (const int end : {from, message->peer})
    rank(end).memory.largest_message = std::max(rank(end).memory.largest_message, data.capacity);
  use(copy_on(data, from), Mode::read, message);
  use(copy_on(data, message->peer), Mode::write, message);
  message->path.seconds += message->cost.elapsed;
  longest_path_.include(message->path);
  ++rank(from).counts.messages;
  rank(from).counts.bytes_sent += data.bytes;
  append(from, Costs::to_submit, Action::submit, message);
  append(message->peer, Costs::to_submit, Action::expect, message);
}

void Simulator::keep_only(DataHandle& data, std::optional<int> rank) {
  if (data.simulated) release_copies(*data.simulated, rank);
}

void Simulator::release_copies(SimulatedCopies& data, std::optional<int> kept) {
  for (SimulatedCopies::Copy& copy : data.copies) {
    if (copy.rank == kept) continue;
    MemoryAccount& memory = rank(copy.rank).memory;
    memory.held -= data.capacity;
    if (copy.last_forecast == forecasts_) rank(copy.rank).working_set -= data.capacity;
    if (copy.rank == data.owner) continue;
    memory.lingering += memory.released.emplace_back(data.capacity);
    const Operation release = new_operation(SimulatedOperation::Kind::release, copy.rank, {}, {});
    release->bytes = data.capacity;
    use(copy, Mode::write, release);
    append(copy.rank, 0, Action::submit, release);
  }
  std::erase_if(data.copies, [&](const SimulatedCopies::Copy& copy) { return copy.rank != kept; });
}

void Simulator::wait_for(Writers& writers) {
  for (const Operation& writer : std::exchange(writers.simulated, {})) {
    submission_path_.include(writer->path);
    append(writer->rank, 0, Action::await, writer);
  }
  for (int number = 0; number < machine_->ranks(); ++number) append(number, Costs::to_wait, Action::rest);
}

void Simulator::wait_for_all() {
  futures_.clear();
  submission_path_ = longest_path_;
  for (int number = 0; number < machine_->ranks(); ++number) {
    append(number, Costs::to_wait, Action::await_all);
    MemoryAccount& memory = rank(number).memory;
    memory = {.held = memory.held, .peak = memory.peak, .released = {}};
  }
}

void Simulator::note_collective(Index bytes) {
  for (int number = 0; number < machine_->ranks(); ++number) append(number, 0, Action::collective);
  cluster_.finish_collective(bytes);
}

void Simulator::start_forecast() {
  start_path_ = longest_path_;
  start_seconds_ = cluster_.now();
  depends_on_data_ = false;
  ++forecasts_;
  largest_working_set_ = 0;
  for (Rank& each : ranks_) {
    each.counts = {};
    each.working_set = 0;
    each.memory.peak = each.memory.held;
  }
}

Forecast Simulator::forecast() const {
  Forecast result{{},
                  longest_path_.tasks - start_path_.tasks,
                  longest_path_.seconds - start_path_.seconds,
                  cluster_.now() - start_seconds_,
                  depends_on_data_,
                  machine_->on_gpu && largest_working_set_ > machine_->gpus_per_rank * machine_->gpu_memory};
  for (const Rank& each : ranks_) result.ranks.emplace_back(each.counts).peak_bytes = each.memory.peak;
  return result;
}

}  // namespace tessera::detail
