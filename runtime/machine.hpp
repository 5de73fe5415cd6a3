#pragma once

#include <memory>

#include "runtime/communicator.hpp"
#include "runtime/workers.hpp"
#include "tessera/context.hpp"

namespace tessera::detail {

// What a context runs on, once its ranks have agreed. But for `workers`, it is the same on all of them.
struct Machine {
  // Checks the options, starts the workers, and fills in what was left to us. Collective.
  static Machine agree(const Communicator& comm, const Options& options);

  std::shared_ptr<Workers> workers;
  bool on_gpu = false;
  Grid grid;
  Index tile = 0;     // the caller's choice, or 0
  Index devices = 0;  // GPUs or CPU workers, over all ranks
  Index memory = 0;   // the bytes that the poorest rank can hold
};

}  // namespace tessera::detail
