#include "runtime/memory/host_memory.hpp"

#include <new>

#include "runtime/memory/usage.hpp"

namespace tessera::detail {
namespace {
constexpr std::align_val_t cache_line{64};
}

void* allocate_on_host(Index bytes) {
  void* block = ::operator new(static_cast<std::size_t>(bytes), cache_line, std::nothrow);
  if (block != nullptr) memory_usage().host.add(bytes);
  return block;
}

void free_on_host(void* block, Index bytes) {
  memory_usage().host.add(-bytes);
  ::operator delete(block, cache_line);
}

}  // namespace tessera::detail
