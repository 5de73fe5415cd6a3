#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "tessera/types.hpp"

namespace tessera::detail {

// Keeps blocks that are slow to obtain for the next request of their size. For any thread.
class BlockCache {
 public:
  struct Source {
    std::function<void*(Index bytes)> obtain;  // null if it has none
    std::function<void(void* block)> give_up;
  };

  // It holds no more than `limit`, nor much more than was ever in use at once.
  BlockCache(Source source, Index limit) : source_(std::move(source)), limit_(limit) {}
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() { release_idle(); }

  struct Taken {
    void* block = nullptr;
    bool over_limit = false;  // without a block: it was the limit that refused, not the source
  };
  [[nodiscard]] Taken take(Index bytes);
  void put_back(void* block, Index bytes);

  void set_limit(Index limit);
  void release_idle() { shrink_to(0); }

 private:
  void shrink_to(Index bytes);

  Source source_;
  Index limit_;
  std::mutex mutex_;  // never held in the source, which may wait for a GPU
  std::multimap<Index, void*, std::greater<>> idle_;
  Index idle_bytes_ = 0;
  Index bytes_in_use_ = 0;
  Index most_in_use_ = 0;
};

}  // namespace tessera::detail
