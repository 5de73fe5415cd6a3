#include <array>
#include <string>
#include <type_traits>
#include <vector>

#include "interfaces/c/handles.hpp"

using namespace tessera;
using namespace tessera::c;

namespace {

// Where it cannot, the context itself starts MPI or says what is wrong.
bool can_reduce_over(MPI_Comm comm) {
  int has_two_groups = 1;
  if (comm != MPI_COMM_NULL && mpi_is_running()) MPI_Comm_test_inter(comm, &has_two_groups);
  return has_two_groups == 0;
}

// Open MPI turns a Fortran handle that names no communicator into a null pointer. MPICH takes it as it is,
// and would abort at its first use.
MPI_Comm communicator_of(MPI_Fint handle) {
  MPI_Comm comm = MPI_Comm_f2c(handle);
  if constexpr (std::is_integral_v<MPI_Comm>) {
    const std::array<MPI_Comm, 2> takers_of_errors{MPI_COMM_WORLD, MPI_COMM_SELF};
    std::array<MPI_Errhandler, 2> of_host{};
    for (std::size_t k = 0; k < of_host.size(); ++k) {
      MPI_Comm_get_errhandler(takers_of_errors[k], &of_host[k]);
      MPI_Comm_set_errhandler(takers_of_errors[k], MPI_ERRORS_RETURN);
    }
    if (int size = 0; comm != MPI_COMM_NULL && MPI_Comm_size(comm, &size) != MPI_SUCCESS) comm = {};
    for (std::size_t k = 0; k < of_host.size(); ++k) {
      MPI_Comm_set_errhandler(takers_of_errors[k], of_host[k]);
      MPI_Errhandler_free(&of_host[k]);
    }
  }
  return comm;
}

Options context_options_of(const tessera_options* pointer) {
  const tessera_options given = options_of(pointer);
  Options options{
      .device = device_of(given.device),
      .grid = {given.grid_rows, given.grid_cols},
      .tile = given.tile,
      .transport = enumerator(given.transport, "tessera_transport", TESSERA_TRANSPORT_AUTO,
                              {Transport::automatic, Transport::mpi, Transport::nccl, Transport::host}),
      .threads = given.threads,
      .gpus = given.gpus,
      .gpu_memory = given.gpu_memory,
      .shares_node = given.shares_node};
  if (given.progress != nullptr || given.cancel != nullptr) {
    options.progress = [given](std::string_view step, double fraction) {
      if (given.progress != nullptr) given.progress(std::string(step).c_str(), fraction, given.progress_user);
      if (given.cancel != nullptr && given.cancel(given.progress_user) != 0)
        throw Error(ErrorKind::callback, "the call was cancelled");
    };
  }
  return options;
}

tessera_statistics struct_of(const Statistics& counts) {
  return {.cpu_tasks = counts.cpu_tasks,
          .cuda_tasks = counts.cuda_tasks,
          .messages = counts.messages,
          .bytes_sent = counts.bytes_sent,
          .bytes_sent_from_gpus = counts.bytes_sent_from_gpus,
          .bytes_to_gpus = counts.bytes_to_gpus,
          .bytes_from_gpus = counts.bytes_from_gpus,
          .bytes_between_gpus = counts.bytes_between_gpus,
          .peak_host_bytes = counts.peak_host_bytes,
          .peak_gpu_bytes = counts.peak_gpu_bytes,
          .reserved = {}};
}

const Context& context_of(const tessera_context* handle) { return pointee(handle, "the context").context; }

}  // namespace

const char* tessera_version() { return version().data(); }

tessera_status tessera_context_create(MPI_Comm comm, const tessera_options* options,
                                      tessera_context** context) {
  return guarded([&] {
    require(comm != MPI_Comm{}, "the communicator", "is not valid");
    require_callable();
    Call call(can_reduce_over(comm) ? comm : MPI_COMM_NULL);
    call.run([&] {
      auto& result = pointee(context, "the result");
      const Options chosen = context_options_of(options);
      call.begin();
      result = new tessera_context{Context(comm, chosen)};
    });
  });
}

tessera_status tessera_context_create_fortran(const MPI_Fint* comm, const tessera_options* options,
                                              tessera_context** context) {
  if (comm != nullptr && !mpi_is_running())
    return tessera_set_error(TESSERA_ERROR_INVALID_ARGUMENT,
                             "a communicator is given, but MPI is not running");
  return tessera_context_create(comm == nullptr ? MPI_COMM_WORLD : communicator_of(*comm), options, context);
}

void tessera_context_destroy(tessera_context* context) { delete context; }

tessera_status tessera_context_inquire(const tessera_context* context, tessera_context_info* info) {
  return guarded([&] {
    const Context& held = context_of(context);
    pointee(info, "the result") = {.rank = held.rank(),
                                   .ranks = held.ranks(),
                                   .grid_rows = held.grid().rows,
                                   .grid_cols = held.grid().cols,
                                   .device = enumerator_of(held.device()),
                                   .transport = TESSERA_TRANSPORT_AUTO + static_cast<int>(held.transport()),
                                   .reserved = {}};
  });
}

tessera_status tessera_context_grid_ranks(const tessera_context* context, int* ranks, int64_t places) {
  return guarded([&] {
    const std::vector<int> in_grid = context_of(context).grid_ranks();
    std::ranges::copy(in_grid, room_for(std::ssize(in_grid), ranks, places, "the result"));
  });
}

tessera_status tessera_context_communicator(const tessera_context* context, MPI_Comm* comm) {
  return guarded([&] { pointee(comm, "the result") = context_of(context).communicator(); });
}

tessera_status tessera_context_release_memory(const tessera_context* context) {
  return guarded([&] { context_of(context).release_memory(); });
}

tessera_status tessera_context_statistics(const tessera_context* context, tessera_statistics* sums) {
  return collective(context, "the context", [&](Call& call) {
    auto& result = pointee(sums, "the result");
    result = struct_of(call(&Context::statistics, context->context));
  });
}

tessera_status tessera_context_statistics_by_rank(const tessera_context* context, tessera_statistics* by_rank,
                                                  int64_t ranks) {
  return collective(context, "the context", [&](Call& call) {
    auto* const results = room_for(context->context.ranks(), by_rank, ranks, "the result");
    std::ranges::transform(call(&Context::statistics_by_rank, context->context), results, struct_of);
  });
}

tessera_status tessera_context_reset_statistics(const tessera_context* context) {
  return guarded([&] { context_of(context).reset_statistics(); });
}

tessera_status tessera_context_resources(const tessera_context* context,
                                         void (*visit)(const tessera_resources*, void*), void* user) {
  return collective(context, "the context", [&](Call& call) {
    auto& visitor = pointee(visit, "the callback");
    for (int rank = 0; const RankResources& each : call(&Context::resources, context->context)) {
      std::vector<const char*> names(each.gpus.size());
      std::ranges::transform(each.gpus, names.begin(), [](const std::string& gpu) { return gpu.c_str(); });
      const tessera_resources resources{rank++, each.threads, each.host.c_str(),
                                        static_cast<int>(names.size()), names.data()};
      visitor(&resources, user);
    }
  });
}

tessera_status tessera_context_start_trace(const tessera_context* context) {
  return collective(context, "the context",
                    [&](Call& call) { call(&Context::start_trace, context->context); });
}

tessera_status tessera_context_finish_trace(const tessera_context* context,
                                            void (*visit)(const tessera_trace_event*, void*), void* user) {
  return collective(context, "the context", [&](Call& call) {
    auto& visitor = pointee(visit, "the callback");
    for (const TraceEvent& each : call(&Context::finish_trace, context->context)) {
      const tessera_trace_event event{each.name.c_str(), each.lane.c_str(), each.rank, each.start, each.end};
      visitor(&event, user);
    }
  });
}
