#include "io/program/world.hpp"

#include <fmt/core.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>

#include "tessera/error.hpp"

namespace tessera::io {
namespace {

// Set while MPI starts.
std::atomic<const std::function<int()>*> start_failure = nullptr;

void end_if_mpi_is_starting() {
  if (const auto* const last_words = start_failure.exchange(nullptr)) std::_Exit((*last_words)());
}

int world_size() {
  int ranks = 1;
  if (mpi_has_started()) MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  return ranks;
}

std::string text_of_rank(int rank, std::string text) {
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, rank, MPI_COMM_WORLD);
  text.resize(static_cast<std::size_t>(length));
  MPI_Bcast(text.data(), length, MPI_CHAR, rank, MPI_COMM_WORLD);
  return text;
}

}  // namespace

bool mpi_has_started() {
  int started = 0;
  MPI_Initialized(&started);
  return started != 0;
}

bool has_launcher() {
  // A batch script has SLURM_PROCID too, but only srun's tasks have a step.
  constexpr std::array variables{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_STEP_ID"};
  return std::ranges::any_of(variables, [](const char* name) { return std::getenv(name) != nullptr; });
}

// Open MPI would start a daemon, and probe for networks that one process cannot use. It would also make a
// session folder, which another such process may remove under it as it ends (open-mpi/ompi#8510).
void prepare_for_one_process() {
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

int join_world(const std::function<int()>& on_failure) {
  if (!mpi_has_started()) {
    std::atexit(end_if_mpi_is_starting);
    start_failure = &on_failure;
    int provided = 0;
    if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided) != MPI_SUCCESS)
      end_if_mpi_is_starting();
    start_failure = nullptr;
    std::atexit([] { MPI_Finalize(); });
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void require_same_command(const std::string& command) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::string first = text_of_rank(0, command);
  int other = command == first ? world_size() : rank;
  MPI_Allreduce(MPI_IN_PLACE, &other, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (other == world_size()) return;
  throw Error(ErrorKind::invalid_argument,
              fmt::format("all ranks need the same command, but rank 0 has '{}' and rank {} has '{}'", first,
                          other, text_of_rank(other, command)));
}

void stop_other_ranks(int code) {
  if (world_size() > 1) MPI_Abort(MPI_COMM_WORLD, code);
}

}  // namespace tessera::io

// Open MPI ends a failed start with _exit(1), before any error handler can be set, and 1 is the code of a
// numerical failure. The program's own definition comes before the C library's.
extern "C" void _exit(int status) {
  tessera::io::end_if_mpi_is_starting();
  std::_Exit(status);
}
