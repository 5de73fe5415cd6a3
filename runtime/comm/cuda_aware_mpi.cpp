#include "runtime/comm/cuda_aware_mpi.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>

#include "runtime/comm/connect.hpp"
#include "runtime/machine/current_gpu.hpp"
#include "runtime/machine/environment.hpp"
#include "runtime/starpu/worker.hpp"
#include "tessera/error.hpp"

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tessera::detail {
namespace {

bool is_loaded(const char* library) {
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) dlclose(handle);
  return handle != nullptr;
}

}  // namespace

bool lets_ucx_copy_from_gpus(std::string_view transports) {
  const bool excludes = transports.starts_with('^');
  const std::string list = fmt::format(",{},", transports.substr(excludes ? 1 : 0));
  const bool is_named =
      std::ranges::any_of(std::array{",all,", ",cuda,", ",cuda_copy,"},
                          [&](const char* name) { return list.find(name) != std::string::npos; });
  return transports.empty() || is_named != excludes;
}

// Open MPI and MPICH have the query where they were built for it, which need not be the MPI that we were
// compiled with.
bool mpi_claims_to_take_gpu_memory() {
  const auto query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return query != nullptr && query() != 0;
}

// One module copies. The other tells UCX's cache which addresses are a GPU's, and loads only beside the CUDA
// runtime that it was built with.
bool ucx_may_crash_on_gpu_memory() {
  if (!is_loaded("libucp.so.0") || environment_text("OMPI_MCA_pml") == "ob1") return false;
  const bool knows_addresses =
      is_loaded("libucm_cuda.so.0") || environment_text("UCX_MEMTYPE_CACHE").starts_with('n');
  return !is_loaded("libuct_cuda.so.0") || !knows_addresses ||
         !lets_ucx_copy_from_gpus(environment_text("UCX_TLS"));
}

#if TESSERA_CUDA
namespace {

void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(ErrorKind::device, fmt::format("MPI failed: {}", text.data()));
}

}  // namespace

// After a failure MPI may still use the memory and the communicator, so neither is freed.
void try_mpi_between_gpus(const Communicator& comm, std::span<const int> members, int gpu) {
  constexpr int bytes = 1 << 20;  // enough for the protocol of large messages
  MPI_Comm trial = MPI_COMM_NULL;
  MPI_Comm_dup(comm.handle(), &trial);
  MPI_Comm_set_errhandler(trial, MPI_ERRORS_RETURN);
  const auto own = static_cast<std::size_t>(std::ranges::find(members, comm.rank()) - members.begin());
  const CurrentGpu current(gpu);
  char* memory = nullptr;
  std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  connect_together(comm, [&] {
    if (own < members.size() && memory == nullptr) {
      gpu::check_cuda(cudaMalloc(reinterpret_cast<void**>(&memory), 2 * std::size_t{bytes}), "trying MPI");
      const int previous = members[(own + members.size() - 1) % members.size()];
      check_mpi(MPI_Irecv(memory + bytes, bytes, MPI_BYTE, previous, 0, trial, requests.data()));
      check_mpi(
          MPI_Isend(memory, bytes, MPI_BYTE, members[(own + 1) % members.size()], 0, trial, &requests[1]));
    }
    int ended = 0;
    std::array<MPI_Status, 2> statuses{};
    check_mpi(MPI_Testall(2, requests.data(), &ended, statuses.data()));
    return ended != 0;
  });
  cudaFree(memory);
  MPI_Comm_free(&trial);
}
#else
void try_mpi_between_gpus(const Communicator& /*comm*/, std::span<const int> /*members*/, int /*gpu*/) {}
#endif

}  // namespace tessera::detail
