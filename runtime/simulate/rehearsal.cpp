#include "runtime/simulate/rehearsal.hpp"

#include <algorithm>

namespace tessera::detail {

// The copies of a datum on all ranks.
struct Shadow {
  struct Copy {
    int rank;
    Moment ready;
  };

  Shadow(std::shared_ptr<std::vector<Rehearsal::Ledger>> of_ranks, const Datum& datum)
      : ledgers(std::move(of_ranks)), home(datum.home.rank), capacity(datum.capacity) {}
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  ~Shadow() { keep_only(std::nullopt); }

  void keep_only(std::optional<int> kept) {
    std::erase_if(copies, [&](const Copy& copy) {
      if (copy.rank == kept) return false;
      Rehearsal::Ledger& ledger = (*ledgers)[static_cast<std::size_t>(copy.rank)];
      ledger.held -= capacity;
      if (copy.rank != home) ledger.lingering += ledger.released.emplace_back(capacity);
      return true;
    });
  }

  std::shared_ptr<std::vector<Rehearsal::Ledger>> ledgers;
  int home;
  Index capacity;
  std::vector<Copy> copies;
  Moment last_read;
};

namespace {

// The time that it waits for the device is on no critical path.
Moment after(const Moment& ready, double served, Cost cost, Index tasks) {
  return {served + cost.elapsed - cost.busy, ready.path_seconds + cost.elapsed, ready.path_tasks + tasks};
}

}  // namespace

void note_end_of_next_task(Rehearsal& rehearsal, Moment& moment) { rehearsal.note_end_of_next_task(moment); }
void wait_until(Rehearsal& rehearsal, const Moment& moment) { rehearsal.wait_until(moment); }

Rehearsal::Rehearsal(const MachineModel& model, const Machine& machine, const Reservations& reservations)
    : costs_(model),
      reservations_(&reservations),
      ranks_(static_cast<std::size_t>(machine.ranks())),
      ledgers_(std::make_shared<std::vector<Ledger>>(ranks_.size())) {
  for (Rank& each : ranks_) each.gpus.resize(static_cast<std::size_t>(machine.gpus_per_rank));
}

Moment& Rehearsal::copy_on(Datum& datum, int number) {
  if (!datum.shadow) datum.shadow = std::make_shared<Shadow>(ledgers_, datum);
  std::vector<Shadow::Copy>& copies = datum.shadow->copies;
  if (const auto found = std::ranges::find(copies, number, &Shadow::Copy::rank); found != copies.end())
    return found->ready;
  (*ledgers_)[static_cast<std::size_t>(number)].held += datum.capacity;
  note_memory(number, 0);
  return copies.emplace_back(Shadow::Copy{number, {}}).ready;
}

void Rehearsal::note_memory(int number, Index scratch) {
  Ledger& ledger = (*ledgers_)[static_cast<std::size_t>(number)];
  for (; ledger.lingering > reservations_->window(rank(number).largest_message); ledger.released.pop_front())
    ledger.lingering -= ledger.released.front();
  Index& peak = rank(number).counts.peak_bytes;
  peak = std::max(peak, ledger.held + ledger.lingering + scratch);
}

void Rehearsal::run_task(const TaskInfo& info, Home place, bool on_gpu, std::span<const Access> accesses) {
  Rank& host = rank(place.rank);
  submission_.seconds += Costs::to_walk_past;
  host.submitted = std::max(host.submitted, submission_.seconds) + Costs::to_submit;
  Moment ready{host.submitted, submission_.path_seconds, submission_.path_tasks};
  Index bytes = 0;
  for (const Access& access : accesses) {
    ready.be_no_earlier_than(copy_on(*access.datum, place.rank));
    if (access.mode != Mode::read) ready.be_no_earlier_than(access.datum->shadow->last_read);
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
  const Moment done = after(ready, served, cost, 1);

  for (const Access& access : accesses)
    (access.mode == Mode::read ? access.datum->shadow->last_read : copy_on(*access.datum, place.rank))
        .be_no_earlier_than(done);
  for (Moment* reply : replies_) reply->be_no_earlier_than(done);
  replies_.clear();
  end_.be_no_earlier_than(done);
  if (info.work.scratch > 0) note_memory(place.rank, info.work.scratch);
  ++host.counts.tasks;
  host.counts.flops += info.work.flops;
}

void Rehearsal::run_on_caller(Access access) {
  const Home home = access.datum->home;
  run_task({"fill"}, home, false, {&access, 1});
  --rank(home.rank).counts.tasks;
}

void Rehearsal::carry(Datum& datum, int from, Home to, Index /*order*/) {
  Moment ready = copy_on(datum, from);
  ready.be_no_earlier_than(submission_);
  const Cost cost = costs_.of_message(datum.bytes);
  const double sent = rank(from).sending.book(ready.seconds, cost.busy);
  const Moment arrived = after(ready, rank(to.rank).receiving.book(sent - cost.busy, cost.busy), cost, 0);
  for (const int end : {from, to.rank})
    rank(end).largest_message = std::max(rank(end).largest_message, datum.capacity);
  copy_on(datum, to.rank) = arrived;
  end_.be_no_earlier_than(arrived);
  ++rank(from).counts.messages;
  rank(from).counts.bytes_sent += datum.bytes;
}

void Rehearsal::keep_only(Datum& datum, std::optional<int> rank) {
  if (datum.shadow) datum.shadow->keep_only(rank);
}

void Rehearsal::wait_until(const Moment& moment) {
  submission_.be_no_earlier_than(moment);
  submission_.seconds += Costs::to_wait;
}

void Rehearsal::wait_for_all() {
  wait_until(end_);
  end_ = submission_;
  for (Ledger& ledger : *ledgers_) ledger = {ledger.held, {}, 0};
  for (Rank& each : ranks_) each.largest_message = 0;
}

void Rehearsal::start_forecast() {
  start_ = end_;
  depends_on_data_ = false;
  replies_.clear();
  for (std::size_t r = 0; r < ranks_.size(); ++r) ranks_[r].counts = {.peak_bytes = (*ledgers_)[r].held};
}

Forecast Rehearsal::forecast() const {
  Forecast result{{},
                  end_.path_tasks - start_.path_tasks,
                  end_.path_seconds - start_.path_seconds,
                  end_.seconds - start_.seconds,
                  depends_on_data_};
  for (const Rank& each : ranks_) result.ranks.push_back(each.counts);
  return result;
}

}  // namespace tessera::detail
