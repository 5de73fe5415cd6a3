#include "runtime/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <thread>

namespace tessera::detail {
namespace {

Home place_of(const TaskInfo& info, std::span<const Access> accesses) {
  if (info.place) return *info.place;
  const auto written =
      std::ranges::find_if(accesses, [](Access access) { return access.mode != Mode::read; });
  return (written == accesses.end() ? accesses.front() : *written).datum->home;
}

std::optional<Error> lack_of_room(const Gpu& gpu, const char* task, std::span<const Access> accesses) {
  Index bytes = 64 << 20;  // StarPU takes memory for small tiles in chunks
  for (const Access& access : accesses) bytes += access.datum->capacity;
  if (bytes <= gpu.memory) return std::nullopt;
  return Error(
      ErrorKind::out_of_memory,
      fmt::format(
          "one step ({}) needs {} bytes on the GPU, which may hold {}: allow more, or use smaller tiles",
          task, bytes, gpu.memory));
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
      mailbox_(comm_, backlog_, status_, journal_),
      replicas_(comm_.rank(), mailbox_),
      machine_(Machine::agree(comm_, options)) {}

void Graph::run(const std::function<void()>& submit_all) {
  if (running_) return submit_all();
  const Workers::Awake awake(machine_.on_gpu);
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
  gather_inputs(accesses, place.rank);
  const Index order = ++order_;
  if (place.rank == comm_.rank()) {
    std::optional<int> gpu;
    if (machine_.on_gpu && runs == Runs::on_device) {
      if (const auto error = lack_of_room(machine_.workers->placement().gpus.front(), info.name, accesses)) {
        // The task goes to a CPU worker, which will skip it.
        status_.attempt(order - 1, [&] { throw Error(*error); });
      } else {
        gpu = place.gpu % machine_.workers->gpu_count();
      }
    }
    launch({{info.priority, order, gpu}, info.name, make_body(), &backlog_, &status_, &journal_}, accesses);
  }
  publish_outputs(accesses, place.rank);

  constexpr Index polling_interval = 128;
  if (order >= last_poll_ + polling_interval) {
    last_poll_ = order;
    mailbox_.progress();
  }
  if (backlog_.size() >= Backlog::limit) work_until([&] { return backlog_.size() <= Backlog::refill; });
}

void Graph::run_on_caller(Access access, const std::function<void(void*)>& body) {
  const int rank = access.datum->home.rank;
  gather_inputs({&access, 1}, rank);
  const Index order = ++order_;
  if (rank == comm_.rank()) {
    Handle handle = local_handle(*access.datum);
    std::atomic<void*> memory = nullptr;
    backlog_.add();
    acquire_on_host(handle, access.mode, [this, &memory](void* address) {
      memory = address;
      backlog_.wake();
      backlog_.finish();
    });
    work_until([&] { return memory != nullptr; });
    status_.attempt(order, [&] { body(memory); });
    release_on_host(handle);
  }
  publish_outputs({&access, 1}, rank);
}

void Graph::gather_inputs(std::span<const Access> accesses, int rank) {
  for (const Access& access : accesses) {
    if (access.mode == Mode::write) continue;
    if (access.datum->is_blank()) write_zeros(*access.datum);
    replicas_.bring(*access.datum, rank, ++order_);
  }
}

void Graph::publish_outputs(std::span<const Access> accesses, int rank) {
  for (const Access& access : accesses) {
    if (access.mode != Mode::read) replicas_.written_by(*access.datum, rank, ++order_);
  }
}

void Graph::write_zeros(Datum& datum) {
  const Access access{&datum, Mode::write};
  submit({"zero"}, Runs::on_device, {&access, 1}, [&] { return std::make_unique<WriteZeros>(datum.bytes); });
}

void Graph::wait() {
  replicas_.release_all();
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
  progress_.report_if_due();
  if (mailbox_.progress()) return;
  if (machine_.on_gpu || (ranks_are_waiting && backlog_.size() == 0)) {
    std::this_thread::yield();
  } else if (comm_.size() == 1) {
    backlog_.sleep(microseconds(100'000));
  } else {
    const bool eager = mailbox_.is_transferring() || scheduler::a_cpu_worker_is_idle();
    backlog_.sleep(microseconds(eager ? 20 : 500));
  }
}

}  // namespace tessera::detail
