#include "runtime/memory/block_cache.hpp"

#include <algorithm>

namespace tessera::detail {

BlockCache::Taken BlockCache::take(Index bytes) {
  // Calls that go through phases of different sizes find all of their blocks again.
  constexpr Index slack = Index{256} << 20;
  std::unique_lock lock(mutex_);
  if (bytes_in_use_ + bytes > limit_) return {.over_limit = true};
  bytes_in_use_ += bytes;
  most_in_use_ = std::max(most_in_use_, bytes_in_use_);
  if (const auto idle = idle_.extract(bytes)) {
    idle_bytes_ -= bytes;
    return {idle.mapped()};
  }
  const Index most_held = std::min(limit_, 2 * most_in_use_ + slack);
  lock.unlock();

  for (const Index held : {most_held, Index{0}}) {
    shrink_to(held);
    if (void* block = source_.obtain(bytes)) return {block};
  }
  lock.lock();
  bytes_in_use_ -= bytes;
  return {};
}

void BlockCache::put_back(void* block, Index bytes) {
  const std::scoped_lock lock(mutex_);
  idle_.emplace(bytes, block);
  idle_bytes_ += bytes;
  bytes_in_use_ -= bytes;
}

void BlockCache::set_limit(Index limit) {
  std::unique_lock lock(mutex_);
  limit_ = limit;
  lock.unlock();
  shrink_to(limit);
}

void BlockCache::shrink_to(Index bytes) {
  std::unique_lock lock(mutex_);
  while (!idle_.empty() && idle_bytes_ + bytes_in_use_ > bytes) {
    const auto largest = idle_.extract(idle_.begin());
    idle_bytes_ -= largest.key();
    lock.unlock();
    source_.give_up(largest.mapped());
    lock.lock();
  }
}

}  // namespace tessera::detail
