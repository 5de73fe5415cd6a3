#include "runtime/graph/executor.hpp"

#include <fmt/core.h>

#include "tessera/error.hpp"

namespace tessera::detail {

void PlacedTask::require_room(Index gpu_memory) const {
  Index bytes = 0;
  for (const Access& access : accesses) bytes += access.data->capacity;
  if (!on_gpu || bytes <= gpu_memory) return;
  throw Error(ErrorKind::out_of_memory,
              fmt::format("one step ({}) needs {} bytes on the GPU, where tiles may take {}: allow more, or "
                          "use smaller tiles",
                          info.name, bytes, gpu_memory));
}

}  // namespace tessera::detail
