#include "runtime/graph/graph.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <utility>

#include "runtime/graph/callers.hpp"
#include "runtime/simulate/simulator.hpp"
#include "runtime/starpu/starpu_executor.hpp"

namespace tessera::detail {
namespace {

Owner place_of(const TaskInfo& info, std::span<const Access> accesses) {
  if (info.place) return *info.place;
  const auto written =
      std::ranges::find_if(accesses, [](Access access) { return access.mode != Mode::read; });
  return (written == accesses.end() ? accesses.front() : *written).data->owner;
}

class WriteZeros final : public Body {
 public:
  explicit WriteZeros(Index bytes) : bytes_(static_cast<std::size_t>(bytes)) {}
  void run(cpu::Worker& /*worker*/, void* const* addresses) override { std::memset(*addresses, 0, bytes_); }
  void run(gpu::Worker& worker, void* const* addresses) override {
    if constexpr (TESSERA_CUDA != 0) worker.set_to_zero(*addresses, bytes_);
  }

 private:
  std::size_t bytes_;
};

}  // namespace

Graph::Graph(MPI_Comm comm, const Options& options)
    : progress_(options.progress, pending_),
      comm_(comm, std::bind_front(&Graph::work_during_collective, this)),
      machine_(Machine::agree(comm_, options)),
      executor_(std::make_unique<StarpuExecutor>(
          RankState{&comm_, &machine_, &budget_, &pending_, &status_, &tracer_, &watch_}, progress_)),
      replicas_(*executor_, machine_.workers->gpu_count(), std::bind_front(&Graph::send, this)) {
  budget_.lookahead = tuning().lookahead;
}

Graph::Graph(const MachineModel& model)
    : progress_({}, pending_),
      comm_(MPI_COMM_SELF, rest, [this](Index bytes) { executor_->note_collective(bytes); }),
      machine_(Machine::from_model(model)),
      executor_(std::make_unique<Simulator>(model, machine_, budget_)),
      replicas_(*executor_, 0, std::bind_front(&Graph::send, this)) {
  budget_.lookahead = tuning().lookahead;
}

void Graph::work_during_collective(Waited waited) {
  if (running_ != nullptr) return running_->work_during_collective(waited);
  watch_.check();
  // Most of these end at once, and each of their rounds would cost a sleep.
  waited < std::chrono::milliseconds(2) ? std::this_thread::yield() : rest(waited);
}

void Graph::run(const std::function<void()>& submit_all) {
  if (running_ != nullptr) return submit_all();
  const InCall in_call(*this);
  executor_->begin_call();
  running_ = executor_.get();
  progress_.restart();
  try {
    submit_all();
    wait();
  } catch (...) {
    // Tasks may still be using what the caller is about to free.
    replicas_.release_all();
    executor_->wait_for_all();
    status_.clear();
    std::exchange(running_, nullptr)->end_call();
    throw;
  }
  std::exchange(running_, nullptr)->end_call();
}

template <class Execute>
void Graph::place_task(const TaskInfo& info, bool on_gpu, std::span<const Access> accesses,
                       const Execute& execute) {
  const Owner place = place_of(info, accesses);
  require_submitting(place.rank);
  ++submissions_;
  for (const Access& access : accesses) {
    if (access.mode == Mode::write) continue;
    materialize(*access.data);
    replicas_.bring(*access.data, {place, info.priority});
  }
  execute(PlacedTask{info, info.priority.within(tuning().lookahead), place, on_gpu, next_order(), accesses});
  for (const Access& access : accesses) {
    if (on_gpu && place.rank == comm_.rank()) replicas_.used_on(*access.data, place.gpu);
    if (access.mode != Mode::read) replicas_.written_by(*access.data, place.rank, info.priority);
  }
}

void Graph::submit(const TaskInfo& info, Runs runs, std::span<const Access> accesses,
                   const MakeBody& make_body) {
  place_task(info, machine_.on_gpu && runs == Runs::on_device, accesses,
             [&](const PlacedTask& task) { executor_->run(task, make_body); });
  executor_->apply_flow_control();
}

void Graph::run_on_caller(Access access, const std::function<void(void*)>& body) {
  place_task({"fill"}, false, {&access, 1},
             [&](const PlacedTask& task) { executor_->run_on_caller(task, body); });
}

void Graph::materialize(DataHandle& data) {
  if (!data.is_blank()) return;
  const Access access{&data, Mode::write, data.bytes};
  place_task({"zero"}, machine_.on_gpu, {&access, 1}, [&](PlacedTask task) {
    task.order = 0;  // No failure may skip it: the matrix may be an input, which outlives the call.
    executor_->run(task, [&] { return std::make_unique<WriteZeros>(data.bytes); });
  });
  executor_->apply_flow_control();
}

void Graph::broadcast(DataHandle& data, std::span<const Destination> to, Broadcast shape) {
  if (data.is_blank()) return;
  if (shape == Broadcast::automatic) shape = tuning().broadcast;
  if (shape == Broadcast::automatic) {
    const auto is_awaited = [](const Destination& each) { return each.priority.for_message().urgent; };
    shape = std::ranges::all_of(to, is_awaited) ? Broadcast::binomial : Broadcast::chain;
  }
  replicas_.broadcast(data, to, shape);
  executor_->apply_flow_control();
}

void Graph::send(DataHandle& data, int from, const Destination& to) {
  ++submissions_;
  require_submitting(from);
  require_submitting(to.owner.rank);
  executor_->send(data, from, {to.owner, to.priority.for_message().within(tuning().lookahead)}, next_order());
}

void Graph::among(std::span<const int> ranks, const std::function<void()>& submit_some) {
  // All that it submits shares this order, since the other ranks cannot count it.
  next_order();
  if (std::ranges::none_of(ranks, [&](int rank) { return executor_->plays(rank); })) return;
  const std::span<const int> outer = std::exchange(submitting_, ranks);
  executor_->note_submitting_ranks(ranks);
  const auto leave = [&](Graph* /*graph*/) { executor_->note_submitting_ranks(submitting_ = outer); };
  const std::unique_ptr<Graph, decltype(leave)> on_exit(this, leave);
  submit_some();
}

void Graph::require_submitting(int rank) const {
  if (is_among_some_ranks() && std::ranges::find(submitting_, rank) == submitting_.end())
    throw std::logic_error("work for some ranks reaches a rank that does not see it");
}

void Graph::wait() {
  replicas_.release_all();
  executor_->wait_for_all();
  if (const std::optional<Error> error = status_.take_first(comm_)) throw Error(*error);
}

void Graph::wait_for(Writers& writers, std::span<std::byte> shared) {
  executor_->wait_for(writers);
  shared.back() = static_cast<std::byte>(status_.has_failed());
  comm_.merge(shared);
  if (shared.back() != std::byte{0}) wait();
}

}  // namespace tessera::detail
