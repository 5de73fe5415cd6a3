// Copies each of several blocks to another of its shape. A GPU does that in one launch.
#pragma once

#include <vector>

#include "codelets/entrywise/add.hpp"

namespace tessera::detail {

template <Scalar T>
void copy_blocks(cpu::Worker& worker, const std::vector<Block<const T>>& sources,
                 const std::vector<Block<T>>& targets) {
  for (std::size_t k = 0; k < sources.size(); ++k) copy_block(worker, sources[k], targets[k]);
}

template <Scalar T>
void copy_blocks(gpu::Worker& worker, const std::vector<Block<const T>>& sources,
                 const std::vector<Block<T>>& targets);

}  // namespace tessera::detail
