#include "runtime/workers.hpp"

#include <fmt/core.h>
#include <starpu.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "runtime/scheduler.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

// The rest of a GPU is for scratch and for the vendor libraries.
constexpr double gpu_share_for_tiles = 0.85;
constexpr Index mebibyte = 1 << 20;

std::mutex workers_mutex;
int calls_in_progress = 0;

// StarPU takes some settings from the environment alone. The host program's values return afterwards.
class TemporaryEnvironment {
 public:
  TemporaryEnvironment() = default;
  TemporaryEnvironment(const TemporaryEnvironment&) = delete;
  TemporaryEnvironment& operator=(const TemporaryEnvironment&) = delete;
  ~TemporaryEnvironment() {
    for (const auto& [name, value] : saved_) value ? setenv(name, value->c_str(), 1) : unsetenv(name);
  }

  void set(const char* name, Index value) {
    const char* previous = std::getenv(name);
    saved_.emplace_back(name, previous == nullptr ? std::nullopt : std::optional<std::string>(previous));
    setenv(name, std::to_string(value).c_str(), 1);
  }

 private:
  std::vector<std::pair<const char*, std::optional<std::string>>> saved_;
};

// An unpatched StarPU resets the GPUs when it first measures their bus, so another process does that.
void protect_gpu_allocations() {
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
  conf.sched_policy = scheduler::policy();
  conf.ncpus = cpu_count;
  conf.ncuda = static_cast<int>(placement.gpus.size());
  conf.use_explicit_workers_cuda_gpuid = 1;
  for (std::size_t i = 0; i < placement.gpus.size(); ++i) {
    conf.workers_cuda_gpuid[i] = static_cast<unsigned>(placement.gpus[i].id);
  }
  return conf;
}

}  // namespace

std::shared_ptr<Workers> Workers::share(const Placement& placement, const Options& options) {
  static std::weak_ptr<Workers> running;
  const std::scoped_lock lock(workers_mutex);
  std::shared_ptr<Workers> workers = running.lock();
  if (!workers) running = workers = std::make_shared<Workers>(placement, options);
  return workers;
}

Workers::Workers(Placement placement, const Options& options)
    : placement_(std::move(placement)),
      cpu_count_(std::min(options.threads > 0 ? options.threads : static_cast<int>(placement_.cores.size()),
                          STARPU_MAXCPUS)) {
  placement_.gpus.resize(std::min<std::size_t>(placement_.gpus.size(), STARPU_MAXCUDADEVS));
  TemporaryEnvironment environment;
  environment.set("STARPU_SILENT", 1);
  environment.set("STARPU_BUS_NOMINAL", 1);
  environment.set("STARPU_WORKERS_NOBIND", 1);
  if (!placement_.gpus.empty()) {
    Index limit = std::ranges::min(placement_.gpus, {}, &Gpu::memory).memory;
    limit = static_cast<Index>(gpu_share_for_tiles * static_cast<double>(limit));
    if (options.gpu_memory > 0) limit = std::min(limit, options.gpu_memory);
    for (Gpu& gpu : placement_.gpus) gpu.memory = limit;
    environment.set("STARPU_LIMIT_CUDA_MEM", std::max<Index>(limit / mebibyte, 1));
    environment.set("STARPU_NWORKER_PER_CUDA", scheduler::workers_per_gpu);
    environment.set("STARPU_CUDA_THREAD_PER_WORKER", 1);
    // With room for a second task, a busy worker keeps calling the scheduler, which yields its core.
    environment.set("STARPU_CUDA_PIPELINE", 2);
    protect_gpu_allocations();
  }

  starpu_conf conf = configuration(placement_, cpu_count_);
  if (const int status = starpu_init(&conf); status != 0) {
    throw Error(ErrorKind::device, fmt::format("StarPU did not start: {}", std::strerror(-status)));
  }
  starpu_malloc_set_align(64);
  starpu_execute_on_each_worker([](void* self) { static_cast<Workers*>(self)->bind_calling_worker(); }, this,
                                STARPU_CPU | STARPU_CUDA);
  starpu_pause();
}

Workers::~Workers() {
  const std::scoped_lock lock(workers_mutex);
  starpu_resume();
  starpu_task_wait_for_all();
  starpu_shutdown();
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

Workers::Awake::Awake(bool for_gpu) : for_gpu_(for_gpu) {
  const std::scoped_lock lock(workers_mutex);
  if (for_gpu_) scheduler::add_gpu_calls(1);
  if (calls_in_progress++ == 0) starpu_resume();
}

Workers::Awake::~Awake() {
  const std::scoped_lock lock(workers_mutex);
  if (--calls_in_progress == 0) starpu_pause();
  if (for_gpu_) scheduler::add_gpu_calls(-1);
}

}  // namespace tessera::detail
