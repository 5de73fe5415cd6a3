#include "runtime/starpu/scheduler.hpp"

#include <starpu.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace tessera::detail::scheduler {
namespace {

SchedulingInfo& scheduling(const starpu_task* task) { return *static_cast<SchedulingInfo*>(task->cl_arg); }

class ReadyQueue {
 public:
  void push(starpu_task* task) {
    const SchedulingInfo& t = scheduling(task);
    const Item item{t.priority.key(t.sequence), task};
    const std::scoped_lock lock(mutex_);
    tasks_.insert(item);
    if (t.prefetches) to_prefetch_.insert(item);
    count();
    arrival_.notify_one();
  }

  // The first task, if there is one and `admit` takes it.
  template <class Admit>
  starpu_task* try_pop(const Admit& admit) {
    if (size_ == 0) return nullptr;
    const std::scoped_lock lock(mutex_);
    if (tasks_.empty() || !admit(std::get<starpu_task*>(*tasks_.begin()))) return nullptr;
    return remove(*tasks_.begin());
  }

  starpu_task* try_pop_to_prefetch() {
    if (!has_any_to_prefetch_) return nullptr;
    const std::scoped_lock lock(mutex_);
    return to_prefetch_.empty() ? nullptr : remove(*to_prefetch_.begin());
  }

  void wait_for_arrival(std::chrono::microseconds longest) {
    std::unique_lock lock(mutex_);
    ++sleepers_;
    arrival_.wait_for(lock, longest, [&] { return !tasks_.empty(); });
    --sleepers_;
  }

  [[nodiscard]] bool has_sleeper() const { return sleepers_ > size_; }

 private:
  using Item = std::pair<Priority::Key, starpu_task*>;

  starpu_task* remove(Item item) {
    tasks_.erase(item);
    to_prefetch_.erase(item);
    count();
    return std::get<starpu_task*>(item);
  }

  // Polling workers look at these without the lock.
  void count() {
    size_ = static_cast<int>(tasks_.size());
    has_any_to_prefetch_ = !to_prefetch_.empty();
  }

  std::set<Item> tasks_;
  std::set<Item> to_prefetch_;
  std::mutex mutex_;
  std::condition_variable arrival_;
  std::atomic<int> size_ = 0;
  std::atomic<bool> has_any_to_prefetch_ = false;
  std::atomic<int> sleepers_ = 0;
};

struct GpuQueues {
  ReadyQueue urgent;
  ReadyQueue bulk;
  std::atomic<Index> bytes_in_use = 0;      // by the tasks that workers have taken
  std::atomic<Index> bytes_prefetched = 0;  // for those that they have not
};

struct Queues {
  ReadyQueue cpu;
  std::array<GpuQueues, STARPU_MAXCUDADEVS> gpus;
};

// A sleeper returns to StarPU this often, to see whether it should pause or stop.
constexpr std::chrono::microseconds longest_sleep{1000};

Queues* queues = nullptr;
std::function<void()> settle_worker;
std::atomic<Index> room_on_a_gpu = 0;
std::atomic<int> gpu_calls = 0;
thread_local Index bytes_of_current_task = 0;

// StarPU numbers the GPU workers first, device by device.
GpuQueues& queues_of(int gpu_worker) {
  return queues->gpus.at(static_cast<std::size_t>(gpu_worker / workers_per_gpu));
}

template <class Counts>
Index bytes_of(starpu_task* task, const Counts& counts) {
  Index bytes = 0;
  for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(task); ++i) {
    starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(task, i);
    if (counts(handle)) bytes += static_cast<Index>(starpu_data_get_alloc_size(handle));
  }
  return bytes;
}

// Tasks that each hold a part of their tiles in a full GPU would wait for one another forever.
bool reserve_memory(int worker, starpu_task* task) {
  const Index bytes = bytes_of(task, [](starpu_data_handle_t /*handle*/) { return true; });
  std::atomic<Index>& in_use = queues_of(worker).bytes_in_use;
  const Index others = in_use.fetch_add(bytes);
  const bool fits = others == 0 || others + bytes <= room_on_a_gpu / 2;
  if (fits) {
    bytes_of_current_task = bytes;
    queues_of(worker).bytes_prefetched -= scheduling(task).prefetched_bytes;
  } else {
    in_use -= bytes;
  }
  return fits;
}

// In the order of the queue, and not so far ahead that tiles would be evicted again before their turn. The
// task leaves the queue meanwhile, so that no other worker can end it.
bool prefetch_for_next(int worker) {
  GpuQueues& gpu = queues_of(worker);
  starpu_task* task = gpu.bytes_prefetched < room_on_a_gpu / 8 ? gpu.bulk.try_pop_to_prefetch() : nullptr;
  if (task == nullptr) return false;
  const unsigned node = starpu_worker_get_memory_node(static_cast<unsigned>(worker));
  SchedulingInfo& t = scheduling(task);
  t.prefetches = false;
  t.prefetched_bytes =
      bytes_of(task, [&](starpu_data_handle_t handle) { return starpu_data_is_on_node(handle, node) == 0; });
  gpu.bytes_prefetched += t.prefetched_bytes;
  starpu_prefetch_task_input_on_node(task, node);
  gpu.bulk.push(task);
  return true;
}

void finish(starpu_task* /*task*/, unsigned /*context*/) {
  if (bytes_of_current_task == 0) return;
  queues_of(starpu_worker_get_id()).bytes_in_use -= std::exchange(bytes_of_current_task, 0);
}

int push(starpu_task* task) {
  const SchedulingInfo& t = scheduling(task);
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
  if (prefetch_for_next(worker)) return nullptr;
  if (gpu_calls > 0) {
    std::this_thread::yield();
  } else {
    std::this_thread::sleep_for(longest_sleep / 10);
  }
  return nullptr;
}

starpu_task* pop(unsigned /*context*/) {
  thread_local bool settled = false;
  if (!std::exchange(settled, true)) settle_worker();
  const int worker = starpu_worker_get_id();
  return starpu_worker_get_type(worker) == STARPU_CUDA_WORKER ? pop_for_gpu(worker) : pop_for_cpu();
}

}  // namespace

starpu_sched_policy* policy(std::function<void()> settle) {
  settle_worker = std::move(settle);
  static starpu_sched_policy instance = [] {
    starpu_sched_policy hooks{};
    hooks.policy_name = "tessera";
    hooks.policy_description = "earliest deadline first, with workers reserved for urgent tasks";
    hooks.worker_type = STARPU_WORKER_LIST;
    hooks.init_sched = [](unsigned) { queues = new Queues; };
    hooks.deinit_sched = [](unsigned) { delete queues; };
    hooks.prefetches = 1;
    hooks.push_task = push;
    hooks.pop_task = pop;
    hooks.post_exec_hook = finish;
    return hooks;
  }();
  return &instance;
}

void set_gpu_memory(Index bytes) { room_on_a_gpu = bytes; }

void add_gpu_calls(int change) { gpu_calls += change; }

bool a_cpu_worker_is_idle() { return queues->cpu.has_sleeper(); }

}  // namespace tessera::detail::scheduler
