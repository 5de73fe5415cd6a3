// Starts MPI for a program that has not, and ends it.
#pragma once

#include <string_view>

namespace tessera::detail {

[[nodiscard]] bool mpi_is_finalized();
void require_mpi_not_finalized();

// MPI cannot start twice, so what we start lasts until the process exits.
void start_mpi_if_needed();

// As `end_job`, for the thread that may call MPI. It needs no help from the launcher.
[[noreturn]] void abort_job(std::string_view cause);

}  // namespace tessera::detail
