// This rank's copy of a piece of data: a StarPU handle.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "tessera/types.hpp"

struct _starpu_data_state;  // NOLINT(bugprone-reserved-identifier): StarPU's name

namespace tessera::detail {

using Handle = _starpu_data_state*;

enum class Mode : std::uint8_t { read, write, update };

// One of this rank's GPUs, counted from 0, or else the host.
using Location = std::optional<int>;

// The bytes of buffers that have been let go of, and that tasks still use.
using Lingering = std::shared_ptr<std::atomic<Index>>;

// The memory goes once the tasks submitted so far are done with it.
struct UnregisterLater {
  Lingering lingering;  // where it counts until then, if anywhere
  void operator()(Handle handle) const;
};
using Buffer = std::unique_ptr<_starpu_data_state, UnregisterLater>;

// It gets memory on first use, wherever that is. Freed GPU memory is reused for the same capacity.
Buffer make_buffer(Index bytes, Index capacity, bool for_gpus, Lingering lingering);

// Takes a turn among the tasks. `granted` gets the address, on any thread.
void acquire(Handle handle, Location location, Mode mode, std::function<void(void*)> granted);
void release(Handle handle, Location location);

// Holds back every later use of a new buffer, without allocating it.
void block(Handle handle);
void unblock(Handle handle);

// After the tasks submitted so far, frees the copies on all other GPUs.
void keep_on_one_gpu(Handle handle, int gpu);

int starpu_mode(Mode mode);

}  // namespace tessera::detail
