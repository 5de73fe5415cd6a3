#include "runtime/memory/stockpile.hpp"

#include <gtest/gtest.h>

#include <list>

namespace tessera::detail {
namespace {

// Has `supply` bytes. A block is the record of its size.
struct CountedSource {
  Index supply;
  Index handed_out = 0;
  std::list<Index> blocks{};

  Stockpile::Source functions() {
    const auto obtain = [this](Index bytes) -> void* {
      if (handed_out + bytes > supply) return nullptr;
      handed_out += bytes;
      return &blocks.emplace_back(bytes);
    };
    return {obtain, [this](void* block) { handed_out -= *static_cast<Index*>(block); }};
  }
};

TEST(Stockpile, ReusesBlocksAndStaysWithinItsLimit) {
  CountedSource source{1000};
  Stockpile pile(source.functions(), 100);
  void* first = pile.take(60).block;
  EXPECT_TRUE(pile.take(50).over_limit);
  pile.put_back(first, 60);
  EXPECT_EQ(pile.take(60).block, first);
  pile.put_back(first, 60);

  void* other = pile.take(50).block;
  EXPECT_EQ(source.handed_out, 50);
  pile.put_back(other, 50);
  pile.release_idle();
  EXPECT_EQ(source.handed_out, 0);
}

TEST(Stockpile, GivesUpIdleBlocksBeforeItReportsAnEmptySource) {
  CountedSource source{100};
  Stockpile pile(source.functions(), 1000);
  pile.put_back(pile.take(70).block, 70);
  EXPECT_NE(pile.take(80).block, nullptr);
  const Stockpile::Taken refused = pile.take(30);
  EXPECT_EQ(refused.block, nullptr);
  EXPECT_FALSE(refused.over_limit);
}

TEST(Stockpile, DoesNotGrowWithEverySizeThatItHasSeen) {
  constexpr Index gigabyte = 1 << 30;
  CountedSource source{1000 * gigabyte};
  Stockpile pile(source.functions(), source.supply);
  for (Index bytes = gigabyte; bytes < gigabyte + 100; ++bytes) pile.put_back(pile.take(bytes).block, bytes);
  EXPECT_LT(source.handed_out, 3 * gigabyte);
}

}  // namespace
}  // namespace tessera::detail
