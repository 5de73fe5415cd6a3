// The ranks of the whole job, before and after they have a context.
#pragma once

#include <functional>
#include <string>

namespace tessera::io {

[[nodiscard]] bool mpi_has_started();

/// Whether mpirun, srun or the like started this process.
[[nodiscard]] bool has_launcher();

/// Makes MPI start quickly and safely in a process that has no launcher.
void prepare_for_one_process();

/// Starts MPI if nothing has, and returns this process's rank. Finalizing, at exit, holds the other ranks
/// until rank 0 has printed. If MPI cannot start, the process ends with the code that `on_failure` returns.
int join_world(const std::function<int()>& on_failure);

/// Collective. Throws `invalid_argument` unless all ranks pass the same command line.
void require_same_command(const std::string& command);

/// For a failure that the other ranks know nothing of, and would wait on for ever.
void stop_other_ranks(int code);

}  // namespace tessera::io
