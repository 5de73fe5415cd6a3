#include "runtime/memory/buffer.hpp"

#include <starpu.h>

#include <utility>

#include "runtime/graph/callers.hpp"
#include "runtime/memory/interface.hpp"
#include "runtime/starpu/scheduler.hpp"

namespace tessera::detail {
namespace {

starpu_data_access_mode access_mode(Mode mode) {
  if (mode == Mode::read) return STARPU_R;
  return mode == Mode::write ? STARPU_W : STARPU_RW;
}

unsigned node_of(Location location) {
  if (!location) return STARPU_MAIN_RAM;
  return starpu_worker_get_memory_node(static_cast<unsigned>(*location * scheduler::workers_per_gpu));
}

void in_turn(Handle handle, int node, Mode mode, std::function<void()> action) {
  const auto callback = [](void* argument) {
    const std::unique_ptr<std::function<void()>> owned(static_cast<std::function<void()>*>(argument));
    (*owned)();
  };
  starpu_data_acquire_on_node_cb(handle, node, access_mode(mode), callback,
                                 new std::function(std::move(action)));
}

}  // namespace

int starpu_mode(Mode mode) { return access_mode(mode); }

void UnregisterLater::operator()(Handle handle) const {
  if (is_forked_child()) return;
  if (lingering) count_until_unregistered(handle, lingering);
  starpu_data_unregister_submit(handle);
}

Buffer make_buffer(Index bytes, Index capacity, bool for_gpus, Lingering lingering) {
  return {register_bytes({nullptr, bytes, capacity, for_gpus}), {std::move(lingering)}};
}

void acquire(Handle handle, Location location, Mode mode, std::function<void(void*)> granted) {
  const unsigned node = node_of(location);
  in_turn(handle, static_cast<int>(node), mode,
          [=, granted = std::move(granted)] { granted(starpu_data_handle_to_pointer(handle, node)); });
}

void release(Handle handle, Location location) {
  starpu_data_release_on_node(handle, static_cast<int>(node_of(location)));
}

void block(Handle handle) { starpu_data_acquire_on_node(handle, STARPU_ACQUIRE_NO_NODE, STARPU_W); }

void unblock(Handle handle) { starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE); }

void keep_on_one_gpu(Handle handle, int gpu) {
  // Without a node, `update` waits for the readers and changes nothing.
  in_turn(handle, STARPU_ACQUIRE_NO_NODE, Mode::update, [=] {
    const unsigned owner = node_of(gpu);
    int is_on_own_gpu = 0;
    starpu_data_query_status(handle, static_cast<int>(owner), nullptr, &is_on_own_gpu, nullptr);
    for (unsigned node = 0; is_on_own_gpu != 0 && node < starpu_memory_nodes_get_count(); ++node) {
      if (node != owner && starpu_node_get_kind(node) == STARPU_CUDA_RAM)
        starpu_data_evict_from_node(handle, node);
    }
    unblock(handle);
  });
}

}  // namespace tessera::detail
