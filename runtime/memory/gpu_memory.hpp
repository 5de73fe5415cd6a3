// The memory of this process's GPUs, and the pinned host memory that feeds them. It exists while workers
// with GPUs do. GPUs are named by their CUDA ids.
#pragma once

#include <vector>

#include "runtime/machine/node.hpp"
#include "tessera/types.hpp"

struct CUstream_st;

namespace tessera::detail::gpu_memory {

// What other programs have left. Throws if that is too little to work in.
[[nodiscard]] Index available(const Gpu& gpu);

void start(const std::vector<Gpu>& gpus);
void stop();

// On each GPU. Tiles beyond it leave as others are needed.
void set_room_for_tiles(Index bytes);

// Null at the limit, where the caller evicts something and asks again.
[[nodiscard]] void* allocate_tile(int gpu, Index bytes);
void free_tile(int gpu, void* block, Index bytes);

// A task cannot be called off while it waits for its tiles. So if a GPU runs out below its limit, host memory
// stands in, and this throws `out_of_memory` from then on, until `forget_shortage`.
void require_no_shortage();
void forget_shortage();

// Null if there is none.
[[nodiscard]] void* allocate_pinned(Index bytes);
void free_pinned(void* block, Index bytes);

// In the order of the stream, which is a worker's of that GPU. Throws `out_of_memory`.
[[nodiscard]] void* allocate_scratch(int gpu, Index bytes, CUstream_st* stream);
void free_scratch(void* block, Index bytes, CUstream_st* stream);

void release_idle();

}  // namespace tessera::detail::gpu_memory
