// What CUDA knows of the caller's pointers and streams.
#pragma once

#include "runtime/machine/machine.hpp"
#include "tessera/layout.hpp"

namespace tessera::detail {

// Which of this rank's GPUs can reach the array, or 0 for host memory. Throws `invalid_argument` if the array
// is not in the memory that was named. Not collective.
int gpu_that_holds(const Machine& machine, const void* array, Memory memory);

// Without a stream, for all work on that GPU of this rank, since any stream may still be using the array.
void wait_for_stream(const Machine& machine, int gpu, CUstream_st* stream);

}  // namespace tessera::detail
