// Tells StarPU how to allocate and copy a buffer. Doing both ourselves lets us count and trace them, give
// memory back, and fail cleanly on a full GPU.
#pragma once

#include "runtime/memory/buffer.hpp"

namespace tessera::detail {

// A buffer in one memory.
struct Bytes {
  void* address;
  Index size;
  Index capacity;
  bool for_gpus;  // on the host it is pinned
};

// Once StarPU has started.
void announce_interface();

Handle register_bytes(Bytes bytes);
void count_until_unregistered(Handle handle, const Lingering& lingering);

}  // namespace tessera::detail
