#include "io/program/world.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "tessera/error.hpp"

namespace tessera::io {
namespace {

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

// Open MPI would start a daemon, and probe for networks that one process cannot use.
void prepare_for_one_process() {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
}

int join_world() {
  if (!mpi_has_started()) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    std::atexit([] { MPI_Finalize(); });
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void require_same_command(const std::string& command) {
  const int rank = join_world();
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
