#include "runtime/starpu/workers.hpp"

#include <fmt/core.h>
#include <starpu.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "runtime/machine/host_blas.hpp"
#include "runtime/machine/memory_limits.hpp"
#include "runtime/memory/gpu_memory.hpp"
#include "runtime/memory/interface.hpp"
#include "runtime/starpu/scheduler.hpp"
#include "runtime/starpu/starpu_settings.hpp"

#if TESSERA_CUDA
#include "runtime/machine/cuda.hpp"
#endif

namespace tessera::detail {
namespace {

constexpr bool has_cuda = TESSERA_CUDA != 0;

std::mutex workers_mutex;
std::condition_variable workers_stopped;
bool starpu_is_up = false;
int calls_in_progress = 0;

// An unpatched StarPU resets the GPUs when it first measures their bus, so another process does that.
[[maybe_unused]] void protect_gpu_allocations() {
#ifndef STARPU_HAVE_BUS_NOMINAL
  if (std::system("'" STARPU_PREFIX "/bin/starpu_machine_display' >/dev/null 2>&1") != 0) {
    throw Error(ErrorKind::device,
                "StarPU could not measure this machine: run starpu_machine_display to see why");
  }
#endif
}

starpu_conf configuration(const Placement& placement, int cpu_count) {
  starpu_conf conf;
  starpu_conf_init(&conf);
  starpu_conf_noworker(&conf);
  conf.precedence_over_environment_variables = 1;
  conf.catch_signals = 0;
  conf.sched_policy_name = nullptr;
  conf.ncpus = cpu_count;
  conf.ncuda = static_cast<int>(placement.gpus.size());
  conf.use_explicit_workers_cuda_gpuid = 1;
  for (std::size_t i = 0; i < placement.gpus.size(); ++i) {
    conf.workers_cuda_gpuid[i] = static_cast<unsigned>(placement.gpus[i].id);
  }
  return conf;
}

StarpuSettings settings_for(const Placement& placement) {
  StarpuSettings settings{
      {"STARPU_SILENT", "1"}, {"STARPU_BUS_NOMINAL", "1"}, {"STARPU_WORKERS_NOBIND", "1"}};
  if (placement.gpus.empty()) return settings;
  // StarPU would keep writing tiles back to the host, even with memory to spare.
  settings.emplace("STARPU_MINIMUM_CLEAN_BUFFERS", "0");
  settings.emplace("STARPU_NWORKER_PER_CUDA", std::to_string(scheduler::workers_per_gpu));
  settings.emplace("STARPU_CUDA_THREAD_PER_WORKER", "1");
  // With room for a second task, a busy worker keeps calling the scheduler, which yields its core.
  settings.emplace("STARPU_CUDA_PIPELINE", "2");
  return settings;
}

}  // namespace

std::shared_ptr<Workers> Workers::share(const Placement& placement, const Options& options) {
  static std::weak_ptr<Workers> running;
  std::shared_ptr<Workers> workers;
  std::unique_lock lock(workers_mutex);
  // Another thread may have let go of the last workers, and not have stopped them yet.
  workers_stopped.wait(lock, [&] { return (workers = running.lock()) || !starpu_is_up; });
  if (!workers) running = workers = std::make_shared<Workers>(placement, options);
  return workers;
}

Workers::Workers(Placement placement, const Options& options) : placement_(std::move(placement)) {
  require_usable_blas();
  claim_cores(options.threads);
  try {
    claim_gpus(options);
  } catch (const Error& error) {
    gpu_failure_ = error;
    placement_.gpus.clear();
  }
  starpu_conf conf = configuration(placement_, cpu_count_);
  conf.sched_policy = scheduler::policy([this] { bind_calling_worker(); });
  if (const int status = start_starpu(conf, settings_for(placement_)); status != 0) {
    if constexpr (has_cuda) gpu_memory::stop();
    throw Error(ErrorKind::device, fmt::format("StarPU did not start: {}", std::strerror(-status)));
  }
  announce_interface();
  starpu_pause();
  starpu_is_up = true;
}

Workers::~Workers() {
  // A global context can outlast CUDA as the process exits. StarPU would abort, so its workers sleep on.
#if TESSERA_CUDA
  if (gpu_count() > 0 &&
      with_gpu(placement_.gpus.front().id, [] { return cudaFree(nullptr); }) == cudaErrorCudartUnloading)
    return;
#endif
  const std::scoped_lock lock(workers_mutex);
  starpu_resume();
  starpu_task_wait_for_all();
  starpu_shutdown();
  if constexpr (has_cuda) gpu_memory::stop();
  starpu_is_up = false;
  workers_stopped.notify_all();
}

void Workers::claim_cores(int threads) {
  cpu_count_ = std::min(threads > 0 ? threads : static_cast<int>(placement_.cores.size()), STARPU_MAXCPUS);
  is_held_back_by_blas_ = cpu_count_ > 1 && !blas_is_thread_safe();
  if (is_held_back_by_blas_) cpu_count_ = 1;
  const std::optional<Index> room = address_space_left();
  if (!room) return;

  // A worker also has a stack, and a heap of malloc's. The calling thread uses BLAS too.
  constexpr Index for_a_worker = blas_buffer_bytes + (Index{72} << 20);
  constexpr Index for_the_rest = blas_buffer_bytes + (Index{64} << 20);
  // Unless their number is named, the workers leave half of the room to matrices.
  if (threads == 0) cpu_count_ = static_cast<int>(std::clamp<Index>(*room / 2 / for_a_worker, 1, cpu_count_));
  if (const Index needed = cpu_count_ * for_a_worker + for_the_rest; needed > *room) {
    // OpenBLAS's own threads may be trying for ever to map their buffers, and it waits for them at exit.
    if (*room < blas_buffer_bytes) std::atexit([] { alarm(5); });
    throw Error(
        ErrorKind::out_of_memory,
        fmt::format(
            "{} worker{} {} MB of address space, and the process's limit (ulimit -v or -d) leaves {} MB",
            cpu_count_, cpu_count_ == 1 ? " needs" : "s need", needed / 1'000'000, *room / 1'000'000));
  }
  map_blas_buffers(cpu_count_ + 1);
}

void Workers::claim_gpus([[maybe_unused]] const Options& options) {
#if TESSERA_CUDA
  std::vector<Gpu>& gpus = placement_.gpus;
  if (gpus.empty()) return;
  // One of StarPU's memory nodes is the host's.
  const int most = std::min(options.gpus > 0 ? options.gpus : gpu_count(), STARPU_MAXNODES - 1);
  gpus.resize(static_cast<std::size_t>(std::min(gpu_count(), most)));
  if (options.gpu_memory > 0) gpu_limit_ = options.gpu_memory;
  free_gpu_memory_ = std::numeric_limits<Index>::max();
  for (const Gpu& gpu : gpus) {
    if (gpu.id >= STARPU_MAXCUDADEVS) {
      throw Error(ErrorKind::device,
                  fmt::format("this StarPU drives GPUs 0 to {}, and not GPU {}: let each rank see only "
                              "its own, with CUDA_VISIBLE_DEVICES",
                              STARPU_MAXCUDADEVS - 1, gpu.id));
    }
    free_gpu_memory_ = std::min(free_gpu_memory_, gpu_memory::available(gpu));
  }
  protect_gpu_allocations();
  gpu_memory::start(gpus);
#endif
}

void Workers::require_usable_gpus() const {
  if (gpu_failure_) throw Error(*gpu_failure_);
}

void Workers::release_idle_memory() const {
  if constexpr (has_cuda) {
    if (gpu_count() > 0) gpu_memory::release_idle();
  }
}

// Where cores may be shared, the operating system balances better than we can.
void Workers::bind_calling_worker() const {
  if (!placement_.cores_are_exclusive) return;
  const int worker = starpu_worker_get_id();
  if (starpu_worker_get_type(worker) == STARPU_CPU_WORKER &&
      std::cmp_equal(cpu_count_, placement_.cores.size())) {
    bind_this_thread({placement_.cores.at(static_cast<std::size_t>(starpu_worker_get_devid(worker)))});
  } else {
    bind_this_thread(placement_.cores);
  }
}

Workers::Awake::Awake(std::optional<Index> gpu_allowance) : for_gpu_(gpu_allowance.has_value()) {
  const std::scoped_lock lock(workers_mutex);
  if constexpr (has_cuda) {
    if (gpu_allowance) {
      scheduler::add_gpu_calls(1);
      scheduler::set_gpu_memory(room_for_tiles(*gpu_allowance));
      gpu_memory::set_room_for_tiles(room_for_tiles(*gpu_allowance));
      if (calls_in_progress == 0) gpu_memory::forget_shortage();
    }
  }
  if (calls_in_progress++ == 0) starpu_resume();
}

Workers::Awake::~Awake() {
  const std::scoped_lock lock(workers_mutex);
  if (--calls_in_progress == 0) starpu_pause();
  if (for_gpu_) scheduler::add_gpu_calls(-1);
}

}  // namespace tessera::detail
