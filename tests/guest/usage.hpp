// What the process holds, as the system counts it.
#pragma once

#include <gtest/gtest.h>
#include <malloc.h>

#include <filesystem>
#include <iterator>

#include "tessera/types.hpp"

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tessera::test {

inline Index open_files() {
  return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/fd"));
}

inline Index heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<Index>(heap.uordblks + heap.hblkhd);
}

// Of all processes, so a test needs the GPU to itself.
inline Index gpu_bytes_in_use() {
#if TESSERA_CUDA
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return static_cast<Index>(total - free);
#else
  return 0;
#endif
}

}  // namespace tessera::test
