#include "runtime/comm/mpi_lifetime.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <random>

#include "runtime/graph/callers.hpp"
#include "tessera/error.hpp"

namespace tessera::detail {
namespace {

// Open MPI 4 keeps the session folders of all a user's processes in one folder, and each tries to remove that
// as it ends, even while another is starting in it (open-mpi/ompi#8510). So a process without a launcher gets
// its own.
void start_mpi() {
  constexpr const char* session = "OMPI_MCA_orte_top_session_dir";
  constexpr std::array chosen_by_others{session, "OMPI_MCA_orte_tmpdir_base", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_STEP_ID"};
  std::error_code failure;
  const std::filesystem::path temporary = std::filesystem::temp_directory_path(failure);
  const bool alone = !failure && std::ranges::none_of(chosen_by_others, [](const char* name) {
    return std::getenv(name) != nullptr;
  });
  if (alone) {
    std::random_device random;
    setenv(session, (temporary / fmt::format("tessera-mpi-{:08x}{:08x}", random(), random())).c_str(), 1);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  if (alone) unsetenv(session);
}

// MPI_Finalize waits for all ranks, which gives them time to print an error that they share. A rank that
// fails alone must not wait for ever.
void finalize_at_exit(int status, void* /*argument*/) {
  if (mpi_is_finalized() || is_forked_child()) return;
  if (status == 0) {
    MPI_Finalize();
    return;
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::promise<void> finalized;
  const std::future<void> watchdog = std::async(std::launch::async, [=, end = finalized.get_future()] {
    if (end.wait_for(std::chrono::seconds(2)) == std::future_status::ready) return;
    fmt::print(stderr, "tessera: rank {} exits with status {}, without the other ranks\n", rank, status);
    std::fflush(stdout);
    std::_Exit(status);
  });
  MPI_Finalize();
  finalized.set_value();
}

}  // namespace

bool mpi_is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

void require_mpi_not_finalized() {
  if (mpi_is_finalized()) throw Error(ErrorKind::invalid_argument, "MPI has already been finalized");
}

void start_mpi_if_needed() {
  require_mpi_not_finalized();
  int initialized = 0;
  MPI_Initialized(&initialized);
  if (initialized != 0) return;
  start_mpi();
  on_exit(finalize_at_exit, nullptr);
}

void abort_job(std::string_view cause) {
  fmt::print(stderr, "tessera: {}\n", cause);
  MPI_Abort(MPI_COMM_WORLD, 3);
  std::abort();
}

}  // namespace tessera::detail
