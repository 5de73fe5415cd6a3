#include "runtime/graph/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

#include "runtime/comm/message_router.hpp"
#include "runtime/graph/callers.hpp"
#include "runtime/simulate/simulator.hpp"

namespace tessera::detail {
namespace {

Owner place_of(const TaskInfo& info, std::span<const Access> accesses) {
  if (info.place) return *info.place;
  const auto written =
      std::ranges::find_if(accesses, [](Access access) { return access.mode != Mode::read; });
  return (written == accesses.end() ? accesses.front() : *written).data->owner;
}

void require_room(Index room, const char* task, std::span<const Access> accesses) {
  Index bytes = 0;
  for (const Access& access : accesses) bytes += access.data->capacity;
  if (bytes <= room) return;
  throw Error(ErrorKind::out_of_memory,
              fmt::format("one step ({}) needs {} bytes on the GPU, where tiles may take {}: allow more, or "
                          "use smaller tiles",
                          task, bytes, room));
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
      comm_(comm, [this] { running_ ? work_or_rest(true) : std::this_thread::yield(); }),
      machine_(Machine::agree(comm_, options)),
      router_(std::make_unique<MessageRouter>(comm_, machine_, options.transport, budget_, pending_, status_,
                                              tracer_)),
      replicas_(*router_, machine_.workers->gpu_count()) {}

Graph::Graph(const MachineModel& model)
    : progress_({}, pending_),
      comm_(MPI_COMM_SELF, [] {}),
      machine_(Machine::from_model(model)),
      simulator_(std::make_unique<Simulator>(model, machine_, budget_)),
      replicas_(*simulator_, 0) {}

Graph::~Graph() = default;

Transport Graph::transport() const { return router_ ? router_->transport() : Transport::mpi; }

bool Graph::assumes_typical_values() {
  if (simulator_) simulator_->note_dependence_on_data();
  return simulator_ != nullptr;
}

void Graph::run(const std::function<void()>& submit_all) {
  if (running_) return submit_all();
  const InCall in_call(*this);
  std::optional<Workers::Awake> awake;
  if (router_) {
    router_->begin_call();
    awake.emplace(machine_.on_gpu);
  }
  running_ = true;
  progress_.restart();
  try {
    submit_all();
    wait();
  } catch (...) {
    // Tasks may still be using what the caller is about to free.
    replicas_.release_all();
    work_until([&] { return pending_.size() == 0; });
    status_.clear();
    running_ = false;
    throw;
  }
  running_ = false;
}

void Graph::submit(const TaskInfo& info, Runs runs, std::span<const Access> accesses,
                   const std::function<std::unique_ptr<Body>()>& make_body) {
  const Owner place = place_of(info, accesses);
  const bool on_gpu = machine_.on_gpu && runs == Runs::on_device;
  gather_inputs(accesses, place);
  ++order_;
  if (simulator_) {
    if (on_gpu) require_room(machine_.gpu_memory, info.name, accesses);
    simulator_->run_task(info, place, on_gpu, accesses);
  } else if (place.rank == comm_.rank()) {
    launch_here(info, on_gpu ? std::optional(place.gpu % machine_.workers->gpu_count()) : std::nullopt,
                accesses, make_body());
  }
  publish_outputs(accesses, place.rank);
  if (router_) apply_flow_control();
}

void Graph::launch_here(const TaskInfo& info, std::optional<int> gpu, std::span<const Access> accesses,
                        std::unique_ptr<Body> body) {
  try {
    if (gpu) require_room(machine_.gpu_memory, info.name, accesses);
  } catch (const Error&) {
    // The task goes to a CPU worker, which will skip it.
    status_.attempt(order_ - 1, [] { throw; });
    gpu.reset();
  }
  for (const Access& access : accesses) {
    router_->provide_buffer(*access.data);
    if (gpu) replicas_.used_on(*access.data, *gpu);
  }
  const bool prefetches = gpu && (machine_.devices > 1 || budget_.bytes > machine_.gpu_memory);
  launch(
      {{info.priority, order_, gpu, prefetches}, info.name, std::move(body), &pending_, &status_, &tracer_},
      accesses);
}

void Graph::apply_flow_control() {
  constexpr Index polling_interval = 128;
  if (order_ >= last_poll_ + polling_interval) {
    last_poll_ = order_;
    router_->progress();
  }
  if (pending_.size() >= PendingCount::limit)
    work_until([&] { return pending_.size() <= PendingCount::refill; });
  while (router_->is_congested()) work_or_rest(false);
}

void Graph::run_on_caller(Access access, const std::function<void(void*)>& body) {
  const Owner owner = access.data->owner;
  gather_inputs({&access, 1}, owner);
  const Index order = ++order_;
  if (simulator_) {
    simulator_->run_on_caller(access);
  } else if (owner.rank == comm_.rank()) {
    Handle handle = router_->provide_buffer(*access.data);
    std::atomic<void*> memory = nullptr;
    pending_.add();
    acquire(handle, {}, access.mode, [this, &memory](void* address) {
      memory = address;
      pending_.wake();
      pending_.finish();
    });
    work_until([&] { return memory != nullptr; });
    const InCallback in_callback;
    status_.attempt(order, [&] { body(memory); });
    release(handle, {});
  }
  publish_outputs({&access, 1}, owner.rank);
}

void Graph::write_back(DataHandle& data) {
  if (!data.buffer || data.owner.rank != comm_.rank()) return;
  pending_.add();
  acquire(data.buffer.get(), {}, Mode::read, [this, handle = data.buffer.get()](void* /*address*/) {
    release(handle, {});
    pending_.finish();
  });
}

void Graph::gather_inputs(std::span<const Access> accesses, Owner place) {
  for (const Access& access : accesses) {
    if (access.mode == Mode::write) continue;
    if (access.data->is_blank()) write_zeros(*access.data);
    replicas_.bring(*access.data, place, ++order_);
  }
}

void Graph::publish_outputs(std::span<const Access> accesses, int rank) {
  for (const Access& access : accesses) {
    if (access.mode != Mode::read) replicas_.written_by(*access.data, rank, ++order_);
  }
}

void Graph::write_zeros(DataHandle& data) {
  const Access access{&data, Mode::write, data.bytes};
  submit({"zero"}, Runs::on_device, {&access, 1}, [&] { return std::make_unique<WriteZeros>(data.bytes); });
}

void Graph::wait() {
  replicas_.release_all();
  if (simulator_) return simulator_->wait_for_all();
  work_until([&] { return pending_.size() == 0; });
  if (const std::optional<Error> error = status_.take_first(comm_)) throw Error(*error);
}

void Graph::wait_for(const std::function<bool()>& done) {
  work_until(done);
  if (comm_.reduce(Reduction::max, status_.has_failed() ? 1 : 0) != 0) wait();
}

void Graph::work_until(const std::function<bool()>& done) {
  while (!done()) work_or_rest(false);
}

// This thread shares a core with a CPU worker, so it polls only as often as helps.
void Graph::work_or_rest(bool ranks_are_waiting) {
  using std::chrono::microseconds;
  // What the listener throws fails the call as a task would, which it can only while work is left.
  if (pending_.size() > 0) {
    const InCallback in_callback;
    status_.attempt(order_, [&] { progress_.report_if_due(); });
  }
  if (router_->progress()) return;
  if (machine_.on_gpu || (ranks_are_waiting && pending_.size() == 0)) {
    std::this_thread::yield();
  } else if (comm_.size() == 1) {
    pending_.sleep(microseconds(100'000));
  } else {
    const bool eager = router_->is_transferring() || scheduler::a_cpu_worker_is_idle();
    pending_.sleep(microseconds(eager ? 20 : 500));
  }
}

}  // namespace tessera::detail
