#include "runtime/starpu/starpu_task.hpp"

#include <fmt/core.h>
#include <starpu.h>

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "runtime/graph/callers.hpp"
#include "runtime/memory/interface.hpp"

namespace tessera::detail {
namespace {

StarpuTask& work_of(void* argument) {
  return static_cast<StarpuTask&>(*static_cast<scheduler::SchedulingInfo*>(argument));
}

template <class Worker>
void execute(void** buffers, void* argument) {
  StarpuTask& work = work_of(argument);
  work.start = Tracer::Clock::now();
  work.worker = starpu_worker_get_id();
  const InCallback in_callback;
  make_blas_serial_on_this_thread();
  work.status->attempt(work.order, [&] {
    std::vector<void*> addresses(static_cast<std::size_t>(starpu_task_get_current()->nbuffers));
    for (std::size_t i = 0; i < addresses.size(); ++i)
      addresses[i] = static_cast<Bytes*>(buffers[i])->address;
    if constexpr (std::same_as<Worker, gpu::Worker>) {
      const bool timed = work.tracer->is_tracing();
      Worker worker(work.priority.urgent, timed);
      work.is_timed_by_gpu = timed;
      work.body->run(worker, addresses.data());
    } else {
      Worker worker;
      work.body->run(worker, addresses.data());
    }
  });
}

// A worker's stream is idle when a task starts, so the host's clock tells when, and the GPU's for how long.
Tracer::Clock::time_point end_of([[maybe_unused]] const StarpuTask& work) {
#if TESSERA_CUDA
  if (work.is_timed_by_gpu) {
    const std::chrono::duration<double> seconds(gpu::Worker::seconds_of_last_task());
    return work.start + std::chrono::duration_cast<Tracer::Clock::duration>(seconds);
  }
#endif
  return Tracer::Clock::now();
}

// StarPU calls this on the task's worker, once its kernels have ended too.
void retire(void* argument) {
  std::unique_ptr<StarpuTask> work(&work_of(argument));
  if (work->tracer->is_tracing()) {
    const int device = starpu_worker_get_devid(work->worker);
    work->tracer->record(
        work->name,
        work->gpu ? fmt::format("GPU {} stream {}", device, work->worker % scheduler::workers_per_gpu)
                  : fmt::format("CPU {}", device),
        work->start, end_of(*work));
  }
  PendingCount* pending = work->pending;
  work.reset();
  pending->finish();
}

starpu_codelet make_codelet(bool for_gpu) {
  starpu_codelet codelet;
  starpu_codelet_init(&codelet);
  codelet.nbuffers = STARPU_VARIABLE_NBUFFERS;
  if (!for_gpu) codelet.cpu_funcs[0] = execute<cpu::Worker>;
#if TESSERA_CUDA
  if (for_gpu) codelet.cuda_funcs[0] = execute<gpu::Worker>;
  codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
#endif
  return codelet;
}

// Of a data handle that a task names twice, StarPU heeds only the write, and would not fetch what is to be
// read.
Mode combined_mode(Access access, std::span<const Access> accesses) {
  const auto reads_it = [&](Access other) { return other.data == access.data && other.mode != Mode::write; };
  return access.mode == Mode::write && std::ranges::any_of(accesses, reads_it) ? Mode::update : access.mode;
}

void attach(starpu_task* task, std::span<const Access> accesses) {
  task->nbuffers = static_cast<int>(accesses.size());
  starpu_data_handle_t* handles = task->handles;
  starpu_data_access_mode* modes = task->modes;
  if (accesses.size() > STARPU_NMAXBUFS) {  // StarPU frees these with the task
    handles = task->dyn_handles = static_cast<Handle*>(std::calloc(accesses.size(), sizeof(void*)));
    modes = task->dyn_modes =
        static_cast<starpu_data_access_mode*>(std::calloc(accesses.size(), sizeof(*modes)));
  }
  for (const Access& access : accesses) {
    *handles++ = access.data->buffer.get();
    *modes++ = static_cast<starpu_data_access_mode>(starpu_mode(combined_mode(access, accesses)));
  }
}

}  // namespace

void launch(StarpuTask work, std::span<const Access> accesses) {
  static starpu_codelet cpu_codelet = make_codelet(false);
  static starpu_codelet gpu_codelet = make_codelet(true);
  work.pending->add();
  work.tracer->count_task(work.gpu.has_value());

  starpu_task* task = starpu_task_create();
  task->cl = work.gpu ? &gpu_codelet : &cpu_codelet;
  task->name = work.name;
  attach(task, accesses);
  scheduler::SchedulingInfo* scheduling = new StarpuTask(std::move(work));
  task->cl_arg = task->callback_arg = scheduling;
  task->callback_func = retire;
  const int status = starpu_task_submit(task);
  STARPU_CHECK_RETURN_VALUE(status, "starpu_task_submit");
}

}  // namespace tessera::detail
