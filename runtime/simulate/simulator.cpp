#include "runtime/simulate/simulator.hpp"

#include <algorithm>

namespace tessera::detail {

// The copies of a data handle on all ranks.
struct SimulatedCopies {
  struct Copy {
    int rank;
    SimTime ready;
  };

  SimulatedCopies(std::shared_ptr<std::vector<Simulator::MemoryAccount>> of_ranks, const DataHandle& data)
      : accounts(std::move(of_ranks)), owner(data.owner.rank), capacity(data.capacity) {}
  SimulatedCopies(const SimulatedCopies&) = delete;
  SimulatedCopies& operator=(const SimulatedCopies&) = delete;
  ~SimulatedCopies() { keep_only(std::nullopt); }

  void keep_only(std::optional<int> kept) {
    std::erase_if(copies, [&](const Copy& copy) {
      if (copy.rank == kept) return false;
      Simulator::MemoryAccount& account = (*accounts)[static_cast<std::size_t>(copy.rank)];
      account.held -= capacity;
      if (copy.rank != owner) account.lingering += account.released.emplace_back(capacity);
      return true;
    });
  }

  std::shared_ptr<std::vector<Simulator::MemoryAccount>> accounts;
  int owner;
  Index capacity;
  std::vector<Copy> copies;
  SimTime last_read;
};

namespace {

// The time that it waits for the device is on no critical path.
SimTime after(const SimTime& ready, double served, Cost cost, Index tasks) {
  return {served + cost.elapsed - cost.busy, ready.path_seconds + cost.elapsed, ready.path_tasks + tasks};
}

}  // namespace

void note_end_of_next_task(Simulator& simulator, SimTime& time) { simulator.note_end_of_next_task(time); }
void wait_until(Simulator& simulator, const SimTime& time) { simulator.wait_until(time); }

Simulator::Simulator(const MachineModel& model, const Machine& machine, const MemoryBudget& budget)
    : costs_(model),
      budget_(&budget),
      ranks_(static_cast<std::size_t>(machine.ranks())),
      accounts_(std::make_shared<std::vector<MemoryAccount>>(ranks_.size())) {
  for (Rank& each : ranks_) each.gpus.resize(static_cast<std::size_t>(machine.gpus_per_rank));
}

SimTime& Simulator::copy_on(DataHandle& data, int number) {
  if (!data.simulated) data.simulated = std::make_shared<SimulatedCopies>(accounts_, data);
  std::vector<SimulatedCopies::Copy>& copies = data.simulated->copies;
  if (const auto found = std::ranges::find(copies, number, &SimulatedCopies::Copy::rank);
      found != copies.end())
    return found->ready;
  (*accounts_)[static_cast<std::size_t>(number)].held += data.capacity;
  note_memory(number, 0);
  return copies.emplace_back(SimulatedCopies::Copy{number, {}}).ready;
}

void Simulator::note_memory(int number, Index scratch) {
  MemoryAccount& account = (*accounts_)[static_cast<std::size_t>(number)];
  for (; account.lingering > budget_->in_flight_limit(rank(number).largest_message);
       account.released.pop_front())
    account.lingering -= account.released.front();
  Index& peak = rank(number).counts.peak_bytes;
  peak = std::max(peak, account.held + account.lingering + scratch);
}

void Simulator::run_task(const TaskInfo& info, Owner place, bool on_gpu, std::span<const Access> accesses) {
  Rank& host = rank(place.rank);
  submission_.seconds += Costs::to_walk_past;
  host.submitted = std::max(host.submitted, submission_.seconds) + Costs::to_submit;
  SimTime ready{host.submitted, submission_.path_seconds, submission_.path_tasks};
  Index bytes = 0;
  for (const Access& access : accesses) {
    ready.be_no_earlier_than(copy_on(*access.data, place.rank));
    if (access.mode != Mode::read) ready.be_no_earlier_than(access.data->simulated->last_read);
    bytes += access.mode == Mode::update ? 2 * access.bytes : access.bytes;
  }

  const Cost cost = costs_.of_task(info, on_gpu, info.work.bytes > 0 ? info.work.bytes : bytes);
  Device& device = on_gpu ? host.gpus[static_cast<std::size_t>(place.gpu) % host.gpus.size()] : host.cpus;
  double served = device.all.book(ready.seconds, cost.busy);
  // An urgent task overtakes the others, which end that much later.
  if (info.priority.urgent) {
    end_.seconds = std::max(end_.seconds, served);
    served = device.urgent.book(ready.seconds, cost.busy);
  }
  const SimTime done = after(ready, served, cost, 1);

  for (const Access& access : accesses)
    (access.mode == Mode::read ? access.data->simulated->last_read : copy_on(*access.data, place.rank))
        .be_no_earlier_than(done);
  for (SimTime* future : futures_) future->be_no_earlier_than(done);
  futures_.clear();
  end_.be_no_earlier_than(done);
  if (info.work.scratch > 0) note_memory(place.rank, info.work.scratch);
  ++host.counts.tasks;
  host.counts.flops += info.work.flops;
}

void Simulator::run_on_caller(Access access) {
  const Owner owner = access.data->owner;
  run_task({"fill"}, owner, false, {&access, 1});
  --rank(owner.rank).counts.tasks;
}

void Simulator::carry(DataHandle& data, int from, Owner to, Index /*order*/) {
  SimTime ready = copy_on(data, from);
  ready.be_no_earlier_than(submission_);
  const Cost cost = costs_.of_message(data.bytes);
  const double sent = rank(from).sending.book(ready.seconds, cost.busy);
  const SimTime arrived = after(ready, rank(to.rank).receiving.book(sent - cost.busy, cost.busy), cost, 0);
  for (const int end : {from, to.rank})
    rank(end).largest_message = std::max(rank(end).largest_message, data.capacity);
  copy_on(data, to.rank) = arrived;
  end_.be_no_earlier_than(arrived);
  ++rank(from).counts.messages;
  rank(from).counts.bytes_sent += data.bytes;
}

void Simulator::keep_only(DataHandle& data, std::optional<int> rank) {
  if (data.simulated) data.simulated->keep_only(rank);
}

void Simulator::wait_until(const SimTime& time) {
  submission_.be_no_earlier_than(time);
  submission_.seconds += Costs::to_wait;
}

void Simulator::wait_for_all() {
  wait_until(end_);
  end_ = submission_;
  for (MemoryAccount& account : *accounts_) account = {account.held, {}, 0};
  for (Rank& each : ranks_) each.largest_message = 0;
}

void Simulator::start_forecast() {
  start_ = end_;
  depends_on_data_ = false;
  futures_.clear();
  for (std::size_t r = 0; r < ranks_.size(); ++r) ranks_[r].counts = {.peak_bytes = (*accounts_)[r].held};
}

Forecast Simulator::forecast() const {
  Forecast result{{},
                  end_.path_tasks - start_.path_tasks,
                  end_.path_seconds - start_.path_seconds,
                  end_.seconds - start_.seconds,
                  depends_on_data_};
  for (const Rank& each : ranks_) result.ranks.push_back(each.counts);
  return result;
}

}  // namespace tessera::detail
