#include "runtime/buffer.hpp"

#include <starpu.h>

#include <utility>

namespace tessera::detail {
namespace {

// StarPU counts elements in 32 bits, and every type of ours is made of whole words.
constexpr Index word = 4;

starpu_data_access_mode access_mode(Mode mode) {
  if (mode == Mode::read) return STARPU_R;
  return mode == Mode::write ? STARPU_W : STARPU_RW;
}

}  // namespace

int starpu_mode(Mode mode) { return access_mode(mode); }

void UnregisterLater::operator()(Handle handle) const { starpu_data_unregister_submit(handle); }

Buffer make_buffer(Index bytes, Index capacity) {
  Handle handle = nullptr;
  starpu_vector_data_register_allocsize(&handle, -1, 0, static_cast<std::uint32_t>(bytes / word), word,
                                        static_cast<std::size_t>(capacity));
  return Buffer(handle);
}

void acquire_on_host(Handle handle, Mode mode, std::function<void(void*)> granted) {
  using Request = std::pair<Handle, std::function<void(void*)>>;
  const auto callback = [](void* argument) {
    const std::unique_ptr<Request> request(static_cast<Request*>(argument));
    request->second(starpu_data_handle_to_pointer(request->first, STARPU_MAIN_RAM));
  };
  starpu_data_acquire_on_node_cb(handle, STARPU_MAIN_RAM, access_mode(mode), callback,
                                 new Request(handle, std::move(granted)));
}

void release_on_host(Handle handle) { starpu_data_release_on_node(handle, STARPU_MAIN_RAM); }

void block(Handle handle) { starpu_data_acquire_on_node(handle, STARPU_ACQUIRE_NO_NODE, STARPU_W); }

void unblock(Handle handle) { starpu_data_release_on_node(handle, STARPU_ACQUIRE_NO_NODE); }

}  // namespace tessera::detail
