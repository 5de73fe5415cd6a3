#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <cstdint>
#include <optional>

#include "interfaces/python/core/call.hpp"

namespace tessera::python {
namespace {

// Python runs its signal handlers only when it is asked to, so this is also where Ctrl-C takes effect.
void tell_progress(const char* step, double fraction, void* listener) {
  fails_in_python([&] {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    nb::handle(static_cast<PyObject*>(listener))(step, fraction);
  });
}

int has_python_failed(void* /*listener*/) {
  return fails_in_python([] {}) ? 1 : 0;
}

// Without a handle of a communicator, the context has all ranks or this one alone.
Context create(std::optional<MPI_Fint> comm, bool alone, tessera_device device, tessera_transport transport,
               std::pair<int, int> grid, std::int64_t tile, int threads, int gpus, std::int64_t gpu_memory,
               const nb::callable& listener) {
  const tessera_options options{.device = device,
                                .transport = transport,
                                .grid_rows = grid.first,
                                .grid_cols = grid.second,
                                .tile = tile,
                                .threads = threads,
                                .gpus = gpus,
                                .gpu_memory = gpu_memory,
                                .progress = tell_progress,
                                .progress_user = listener.ptr(),
                                .cancel = has_python_failed,
                                .shares_node = alone,
                                .reserved = {}};
  if (comm) return make<Context>(tessera_context_create_fortran, &*comm, &options);
  return make<Context>(tessera_context_create, alone ? MPI_COMM_SELF : MPI_COMM_WORLD, &options);
}

}  // namespace

void bind_contexts(nb::module_& core) {
  using namespace nb::literals;
  nb::class_<tessera_context_info>(core, "ContextInfo")
      .def_ro("rank", &tessera_context_info::rank)
      .def_ro("ranks", &tessera_context_info::ranks)
      .def_ro("grid_rows", &tessera_context_info::grid_rows)
      .def_ro("grid_cols", &tessera_context_info::grid_cols)
      .def_ro("device", &tessera_context_info::device);

  nb::class_<tessera_statistics>(core, "Statistics")
      .def_ro("cpu_tasks", &tessera_statistics::cpu_tasks)
      .def_ro("cuda_tasks", &tessera_statistics::cuda_tasks)
      .def_ro("messages", &tessera_statistics::messages)
      .def_ro("bytes_sent", &tessera_statistics::bytes_sent)
      .def_ro("bytes_to_gpus", &tessera_statistics::bytes_to_gpus)
      .def_ro("bytes_from_gpus", &tessera_statistics::bytes_from_gpus)
      .def_ro("peak_host_bytes", &tessera_statistics::peak_host_bytes)
      .def_ro("peak_gpu_bytes", &tessera_statistics::peak_gpu_bytes);

  nb::class_<Context>(core, "Context")
      .def_static("create", create, "comm"_a, "alone"_a, "device"_a, "transport"_a, "grid"_a, "tile"_a,
                  "threads"_a, "gpus"_a, "gpu_memory"_a, "listener"_a, nb::keep_alive<0, 10>())
      .def("close", &Context::close)
      .def("inquire",
           [](const Context& on) { return result_of<tessera_context_info>(tessera_context_inquire, on); })
      .def("statistics",
           [](const Context& on) { return result_of<tessera_statistics>(tessera_context_statistics, on); })
      .def("release_memory", [](const Context& on) { call(tessera_context_release_memory, on); });
}

}  // namespace tessera::python
