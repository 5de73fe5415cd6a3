#include "runtime/graph/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

#include "runtime/comm/courier.hpp"
#include "runtime/graph/callers.hpp"
#include "runtime/simulate/rehearsal.hpp"

namespace tessera::detail {
namespace {

Home place_of(const TaskInfo& info, std::span<const Access> accesses) {
  if (info.place) return *info.place;
  const auto written =
      std::ranges::find_if(accesses, [](Access access) { return access.mode != Mode::read; });
  return (written == accesses.end() ? accesses.front() : *written).datum->home;
}

void require_room(Index room, const char* task, std::span<const Access> accesses) {
  Index bytes = 0;
  for (const Access& access : accesses) bytes += access.datum->capacity;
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
    : progress_(options.progress, backlog_),
      comm_(comm, [this] { running_ ? work_or_rest(true) : std::this_thread::yield(); }),
      machine_(Machine::agree(comm_, options)),
      courier_(std::make_unique<Courier>(comm_, machine_, options.transport, reservations_, backlog_, status_,
                                         journal_)),
      replicas_(*courier_, machine_.workers->gpu_count()) {}

Graph::Graph(const MachineModel& model)
    : progress_({}, backlog_),
      comm_(MPI_COMM_SELF, [] {}),
      machine_(Machine::imagine(model)),
      rehearsal_(std::make_unique<Rehearsal>(model, machine_, reservations_)),
      replicas_(*rehearsal_, 0) {}

Graph::~Graph() = default;

Transport Graph::transport() const { return courier_ ? courier_->transport() : Transport::mpi; }

bool Graph::assumes_typical_values() {
  if (rehearsal_) rehearsal_->note_dependence_on_data();
  return rehearsal_ != nullptr;
}

void Graph::run(const std::function<void()>& submit_all) {
  if (running_) return submit_all();
  const InCall in_call(*this);
  std::optional<Workers::Awake> awake;
  if (courier_) {
    courier_->begin_call();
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
    work_until([&] { return backlog_.size() == 0; });
    status_.clear();
    running_ = false;
    throw;
  }
  running_ = false;
}

void Graph::submit(const TaskInfo& info, Runs runs, std::span<const Access> accesses,
                   const std::function<std::unique_ptr<Body>()>& make_body) {
  const Home place = place_of(info, accesses);
  const bool on_gpu = machine_.on_gpu && runs == Runs::on_device;
  gather_inputs(accesses, place);
  ++order_;
  if (rehearsal_) {
    if (on_gpu) require_room(machine_.gpu_memory, info.name, accesses);
    rehearsal_->run_task(info, place, on_gpu, accesses);
  } else if (place.rank == comm_.rank()) {
    launch_here(info, on_gpu ? std::optional(place.gpu % machine_.workers->gpu_count()) : std::nullopt,
                accesses, make_body());
  }
  publish_outputs(accesses, place.rank);
  if (courier_) keep_within_window();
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
    courier_->provide_buffer(*access.datum);
    if (gpu) replicas_.used_on(*access.datum, *gpu);
  }
  const bool prefetches = gpu && (machine_.devices > 1 || reservations_.bytes > machine_.gpu_memory);
  launch(
      {{info.priority, order_, gpu, prefetches}, info.name, std::move(body), &backlog_, &status_, &journal_},
      accesses);
}

void Graph::keep_within_window() {
  constexpr Index polling_interval = 128;
  if (order_ >= last_poll_ + polling_interval) {
    last_poll_ = order_;
    courier_->progress();
  }
  if (backlog_.size() >= Backlog::limit) work_until([&] { return backlog_.size() <= Backlog::refill; });
  while (courier_->is_congested()) work_or_rest(false);
}

void Graph::run_on_caller(Access access, const std::function<void(void*)>& body) {
  const Home home = access.datum->home;
  gather_inputs({&access, 1}, home);
  const Index order = ++order_;
  if (rehearsal_) {
    rehearsal_->run_on_caller(access);
  } else if (home.rank == comm_.rank()) {
    Handle handle = courier_->provide_buffer(*access.datum);
    std::atomic<void*> memory = nullptr;
    backlog_.add();
    acquire(handle, {}, access.mode, [this, &memory](void* address) {
      memory = address;
      backlog_.wake();
      backlog_.finish();
    });
    work_until([&] { return memory != nullptr; });
    const InCallback in_callback;
    status_.attempt(order, [&] { body(memory); });
    release(handle, {});
  }
  publish_outputs({&access, 1}, home.rank);
}

void Graph::write_back(Datum& datum) {
  if (!datum.buffer || datum.home.rank != comm_.rank()) return;
  backlog_.add();
  acquire(datum.buffer.get(), {}, Mode::read, [this, handle = datum.buffer.get()](void* /*address*/) {
    release(handle, {});
    backlog_.finish();
  });
}

void Graph::gather_inputs(std::span<const Access> accesses, Home place) {
  for (const Access& access : accesses) {
    if (access.mode == Mode::write) continue;
    if (access.datum->is_blank()) write_zeros(*access.datum);
    replicas_.bring(*access.datum, place, ++order_);
  }
}

void Graph::publish_outputs(std::span<const Access> accesses, int rank) {
  for (const Access& access : accesses) {
    if (access.mode != Mode::read) replicas_.written_by(*access.datum, rank, ++order_);
  }
}

void Graph::write_zeros(Datum& datum) {
  const Access access{&datum, Mode::write, datum.bytes};
  submit({"zero"}, Runs::on_device, {&access, 1}, [&] { return std::make_unique<WriteZeros>(datum.bytes); });
}

void Graph::wait() {
  replicas_.release_all();
  if (rehearsal_) return rehearsal_->wait_for_all();
  work_until([&] { return backlog_.size() == 0; });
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
  if (backlog_.size() > 0) {
    const InCallback in_callback;
    status_.attempt(order_, [&] { progress_.report_if_due(); });
  }
  if (courier_->progress()) return;
  if (machine_.on_gpu || (ranks_are_waiting && backlog_.size() == 0)) {
    std::this_thread::yield();
  } else if (comm_.size() == 1) {
    backlog_.sleep(microseconds(100'000));
  } else {
    const bool eager = courier_->is_transferring() || scheduler::a_cpu_worker_is_idle();
    backlog_.sleep(microseconds(eager ? 20 : 500));
  }
}

}  // namespace tessera::detail
