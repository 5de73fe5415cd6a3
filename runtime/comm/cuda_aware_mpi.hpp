// Whether MPI can be given addresses on a GPU.
#pragma once

#include <span>
#include <string_view>

#include "runtime/comm/communicator.hpp"

namespace tessera::detail {

[[nodiscard]] bool mpi_claims_to_take_gpu_memory();

// Open MPI 4 claims so even where it leaves its messages to a UCX that would crash on it.
[[nodiscard]] bool ucx_may_crash_on_gpu_memory();

// For a value of UCX_TLS, which lists the transports that UCX may use, or after a ^ those that it may not.
[[nodiscard]] bool lets_ucx_copy_from_gpus(std::string_view transports);

// Passes a message around the ring of these ranks, from GPU to GPU. Throws `device` on every rank.
// Collective.
void try_mpi_between_gpus(const Communicator& comm, std::span<const int> members, int gpu);

}  // namespace tessera::detail
