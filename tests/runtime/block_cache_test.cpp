#include "runtime/memory/block_cache.hpp"

#include <gtest/gtest.h>

#include <list>

namespace tessera::detail {
namespace {

// Has `supply` bytes. A block is the record of its size.
struct CountedSource {
  Index supply;
  Index handed_out = 0;
  std::list<Index> blocks{};

  BlockCache::Source functions() {
    const auto obtain = [this](Index bytes) -> void* {
      if (handed_out + bytes > supply) return nullptr;
      handed_out += bytes;
      return &blocks.emplace_back(bytes);
    };
    return {obtain, [this](void* block) { handed_out -= *static_cast<Index*>(block); }};
  }
};

TEST(BlockCache, ReusesBlocksAndStaysWithinItsLimit) {
  CountedSource source{1000};
  BlockCache cache(source.functions(), 100);
  void* first = cache.take(60).block;
  EXPECT_TRUE(cache.take(50).over_limit);
  cache.put_back(first, 60);
  EXPECT_EQ(cache.take(60).block, first);
  cache.put_back(first, 60);

  void* other = cache.take(50).block;
  EXPECT_EQ(source.handed_out, 50);
  cache.put_back(other, 50);
  cache.release_idle();
  EXPECT_EQ(source.handed_out, 0);
}

TEST(BlockCache, GivesUpIdleBlocksBeforeItReportsAnEmptySource) {
  CountedSource source{100};
  BlockCache cache(source.functions(), 1000);
  cache.put_back(cache.take(70).block, 70);
  EXPECT_NE(cache.take(80).block, nullptr);
  const BlockCache::Taken refused = cache.take(30);
  EXPECT_EQ(refused.block, nullptr);
  EXPECT_FALSE(refused.over_limit);
}

TEST(BlockCache, DoesNotGrowWithEverySizeThatItHasSeen) {
  constexpr Index gigabyte = 1 << 30;
  CountedSource source{1000 * gigabyte};
  BlockCache cache(source.functions(), source.supply);
  for (Index bytes = gigabyte; bytes < gigabyte + 100; ++bytes)
    cache.put_back(cache.take(bytes).block, bytes);
  EXPECT_LT(source.handed_out, 3 * gigabyte);
}

}  // namespace
}  // namespace tessera::detail
