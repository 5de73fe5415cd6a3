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
#include <utility>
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

  // The first task, if there is one and `admit` takes it.
  template <class Admit>
  starpu_task* try_pop(const Admit& admit) {
    if (size_ == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (tasks_.empty()) return nullptr;
    starpu_task* task = std::get<starpu_task*>(tasks_.top());
    if (!admit(task)) return nullptr;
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
  std::atomic<Index> bytes_in_use = 0;  // by the tasks that workers have taken
};

struct Queues {
  ReadyQueue cpu;
  std::array<GpuQueues, STARPU_MAXCUDADEVS> gpus;
};

// A sleeper returns to StarPU this often, to see whether it should pause or stop.
constexpr std::chrono::microseconds longest_sleep{1000};

Queues* queues = nullptr;
std::atomic<int> gpu_calls = 0;
thread_local Index bytes_of_current_task = 0;

// StarPU numbers the GPU workers first, device by device.
GpuQueues& queues_of(int gpu_worker) {
  return queues->gpus.at(static_cast<std::size_t>(gpu_worker / workers_per_gpu));
}

// Tasks that each hold a part of their tiles in a full GPU would wait for one another forever.
bool reserve_memory(int worker, starpu_task* task) {
  Index bytes = 0;
  for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); ++i) {
    bytes += static_cast<Index>(starpu_data_get_alloc_size(STARPU_TASK_GET_HANDLE(task, i)));
  }
  std::atomic<Index>& in_use = queues_of(worker).bytes_in_use;
  const Index others = in_use.fetch_add(bytes);
  const bool fits =
      others == 0 ||
      others + bytes <=
          starpu_memory_get_total(starpu_worker_get_memory_node(static_cast<unsigned>(worker))) / 2;
  if (fits) {
    bytes_of_current_task = bytes;
  } else {
    in_use -= bytes;
  }
  return fits;
}

void finish(starpu_task* /*task*/, unsigned /*context*/) {
  if (bytes_of_current_task == 0) return;
  queues_of(starpu_worker_get_id()).bytes_in_use -= std::exchange(bytes_of_current_task, 0);
}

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
  const auto any = [](starpu_task* /*task*/) { return true; };
  if (starpu_task* task = queues->cpu.try_pop(any)) return task;
  starpu_worker_relax_on();
  queues->cpu.wait_for_arrival(longest_sleep);
  starpu_worker_relax_off();
  return queues->cpu.try_pop(any);
}

// One task at a time, so that nothing urgent waits behind a choice made earlier.
starpu_task* pop_for_gpu(int worker) {
  GpuQueues& gpu = queues_of(worker);
  if (bytes_of_current_task == 0) {
    const auto fits = [worker](starpu_task* task) { return reserve_memory(worker, task); };
    const bool reserved = worker % workers_per_gpu < reserved_workers_per_gpu;
    starpu_task* task = reserved ? nullptr : gpu.bulk.try_pop(fits);
    if (task == nullptr) task = gpu.urgent.try_pop(fits);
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
    hooks.post_exec_hook = finish;
    return hooks;
  }();
  return &instance;
}

void add_gpu_calls(int change) { gpu_calls += change; }

bool a_cpu_worker_is_idle() { return queues->cpu.has_sleeper(); }

}  // namespace tessera::detail::scheduler
