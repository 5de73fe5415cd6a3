// This rank's copy of a piece of data: a StarPU handle.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "tessera/types.hpp"

struct _starpu_data_state;  // NOLINT(bugprone-reserved-identifier): StarPU's name

namespace tessera::detail {

using Handle = _starpu_data_state*;

enum class Mode : std::uint8_t { read, write, update };

// The memory goes once the tasks submitted so far are done with it.
struct UnregisterLater {
  void operator()(Handle handle) const;
};
using Buffer = std::unique_ptr<_starpu_data_state, UnregisterLater>;

// StarPU allocates on first use, wherever that is, and reuses freed GPU memory of the same capacity.
Buffer make_buffer(Index bytes, Index capacity);

// Takes a turn among the tasks. `granted` gets the host address, on any thread.
void acquire_on_host(Handle handle, Mode mode, std::function<void(void*)> granted);
void release_on_host(Handle handle);

// Holds back every later use of a new buffer, without allocating it.
void block(Handle handle);
void unblock(Handle handle);

int starpu_mode(Mode mode);

}  // namespace tessera::detail
