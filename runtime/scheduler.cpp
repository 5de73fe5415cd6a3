#include "runtime/scheduler.hpp"

#include <starpu.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>
#include <tuple>
#include <vector>

namespace tessera::detail::scheduler {
namespace {

const Ticket& ticket(const starpu_task* task) { return *static_cast<const Ticket*>(task->cl_arg); }

class ReadyQueue {
 public:
  void push(starpu_task* task) {
    const Ticket& t = ticket(task);
    const std::scoped_lock lock(mutex_);
    tasks_.emplace(!t.priority.urgent, t.priority.deadline, t.order, task);
    ++size_;
    arrival_.notify_one();
  }

  starpu_task* try_pop() {
    if (size_ == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (tasks_.empty()) return nullptr;
    starpu_task* task = std::get<starpu_task*>(tasks_.top());
    tasks_.pop();
    --size_;
    return task;
  }

  void wait_for_arrival(std::chrono::microseconds longest) {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    arrival_.wait_for(lock, longest, [&] { return !tasks_.empty(); });
    --sleepers_;
  }

  [[nodiscard]] bool has_sleeper() const { return sleepers_ > size_; }

 private:
  using Item = std::tuple<bool, Index, Index, starpu_task*>;
  std::priority_queue<Item, std::vector<Item>, std::greater<>> tasks_;
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::atomic<int> size_ = 0;
  std::atomic<int> sleepers_ = 0;
};

struct GpuQueues {
  ReadyQueue urgent;
  ReadyQueue bulk;
};

struct Queues {
  ReadyQueue cpu;
  std::array<GpuQueues, STARPU_MAXCUDADEVS> gpus;
};

// A sleeper returns to StarPU this often, to see whether it should pause or stop.
constexpr std::chrono::microseconds longest_sleep{1000};

Queues* queues = nullptr;
std::atomic<int> gpu_calls = 0;
thread_local bool gpu_worker_is_busy = false;

int push(starpu_task* task) {
  const Ticket& t = ticket(task);
  starpu_push_task_end(task);
  if (t.gpu) {
    GpuQueues& gpu = queues->gpus.at(static_cast<std::size_t>(*t.gpu));
    (t.priority.urgent ? gpu.urgent : gpu.bulk).push(task);
  } else {
    queues->cpu.push(task);
  }
  return 0;
}

starpu_task* pop_for_cpu() {
  if (starpu_task* task = queues->cpu.try_pop()) return task;
  starpu_worker_relax_on();
  queues->cpu.wait_for_arrival(longest_sleep);
  starpu_worker_relax_off();
  return queues->cpu.try_pop();
}

// One task at a time, so that nothing urgent waits behind a choice made earlier. StarPU numbers the GPU
// workers first, device by device.
starpu_task* pop_for_gpu(int worker) {
  GpuQueues& gpu = queues->gpus.at(static_cast<std::size_t>(worker / workers_per_gpu));
  if (!gpu_worker_is_busy) {
    const bool reserved = worker % workers_per_gpu < reserved_workers_per_gpu;
    starpu_task* task = reserved ? nullptr : gpu.bulk.try_pop();
    if (task == nullptr) task = gpu.urgent.try_pop();
    gpu_worker_is_busy = task != nullptr;
    if (task != nullptr) return task;
  }
  if (gpu_calls > 0) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(longest_sleep / 10);
  }
  return nullptr;
}

starpu_task* pop(unsigned /*context*/) {
  const int worker = starpu_worker_get_id();
  return starpu_worker_get_type(worker) == STARPU_CUDA_WORKER ? pop_for_gpu(worker) : pop_for_cpu();
}

}  // namespace

starpu_sched_policy* policy() {
  static starpu_sched_policy instance = [] {
    starpu_sched_policy hooks{};
    hooks.policy_name = "tessera";
    hooks.policy_description = "earliest deadline first, with workers reserved for urgent tasks";
    hooks.worker_type = STARPU_WORKER_LIST;
    hooks.init_sched = [](unsigned) { queues = new Queues; };
    hooks.deinit_sched = [](unsigned) { delete queues; };
    hooks.push_task = push;
    hooks.pop_task = pop;
    hooks.post_exec_hook = [](starpu_task*, unsigned) { gpu_worker_is_busy = false; };
    return hooks;
  }();
  return &instance;
}

void add_gpu_calls(int change) { gpu_calls += change; }

bool a_cpu_worker_is_idle() { return queues->cpu.has_sleeper(); }

}  // namespace tessera::detail::scheduler
