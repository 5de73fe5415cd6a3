#include "runtime/starpu/job.hpp"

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

Job& job_of(void* argument) { return static_cast<Job&>(*static_cast<scheduler::Ticket*>(argument)); }

template <class Worker>
void execute(void** buffers, void* argument) {
  Job& job = job_of(argument);
  job.start = Journal::Clock::now();
  job.worker = starpu_worker_get_id();
  const InCallback in_callback;
  job.status->attempt(job.order, [&] {
    std::vector<void*> addresses(static_cast<std::size_t>(starpu_task_get_current()->nbuffers));
    for (std::size_t i = 0; i < addresses.size(); ++i)
      addresses[i] = static_cast<Bytes*>(buffers[i])->address;
    if constexpr (std::same_as<Worker, gpu::Worker>) {
      const bool timed = job.journal->is_tracing();
      Worker worker(job.priority.urgent, timed);
      job.is_timed_by_gpu = timed;
      job.body->run(worker, addresses.data());
    } else {
      Worker worker;
      job.body->run(worker, addresses.data());
    }
  });
}

// A worker's stream is idle when a task starts, so the host's clock tells when, and the GPU's for how long.
Journal::Clock::time_point end_of([[maybe_unused]] const Job& job) {
#if TESSERA_CUDA
  if (job.is_timed_by_gpu) {
    const std::chrono::duration<double> seconds(gpu::Worker::seconds_of_last_task());
    return job.start + std::chrono::duration_cast<Journal::Clock::duration>(seconds);
  }
#endif
  return Journal::Clock::now();
}

// StarPU calls this on the task's worker, once its kernels have ended too.
void retire(void* argument) {
  std::unique_ptr<Job> job(&job_of(argument));
  if (job->journal->is_tracing()) {
    const int device = starpu_worker_get_devid(job->worker);
    job->journal->record(
        job->name,
        job->gpu ? fmt::format("GPU {} stream {}", device, job->worker % scheduler::workers_per_gpu)
                 : fmt::format("CPU {}", device),
        job->start, end_of(*job));
  }
  Backlog* backlog = job->backlog;
  job.reset();
  backlog->finish();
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

// Of a datum that a task names twice, StarPU heeds only the write, and would not fetch what is to be read.
Mode combined_mode(Access access, std::span<const Access> accesses) {
  const auto reads_it = [&](Access other) {
    return other.datum == access.datum && other.mode != Mode::write;
  };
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
    *handles++ = access.datum->buffer.get();
    *modes++ = static_cast<starpu_data_access_mode>(starpu_mode(combined_mode(access, accesses)));
  }
}

}  // namespace

void launch(Job job, std::span<const Access> accesses) {
  static starpu_codelet cpu_codelet = make_codelet(false);
  static starpu_codelet gpu_codelet = make_codelet(true);
  job.backlog->add();
  job.journal->count_task(job.gpu.has_value());

  starpu_task* task = starpu_task_create();
  task->cl = job.gpu ? &gpu_codelet : &cpu_codelet;
  task->name = job.name;
  attach(task, accesses);
  scheduler::Ticket* ticket = new Job(std::move(job));
  task->cl_arg = task->callback_arg = ticket;
  task->callback_func = retire;
  const int status = starpu_task_submit(task);
  STARPU_CHECK_RETURN_VALUE(status, "starpu_task_submit");
}

}  // namespace tessera::detail
