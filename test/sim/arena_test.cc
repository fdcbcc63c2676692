#include "sim/arena.h"

#include "platform/growing_array.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

size_t CacheSlotOf(const void* address) {
  return internal::LineNumberOf(address) % internal::kTrackedLines;
}

TEST(Arena, BlocksHaveTheCacheSlotsOfOneContiguousMemory) {
  constexpr size_t kMegabyte = size_t{1} << 20;
  constexpr size_t kLines = kMegabyte / 64;
  internal::sim::Arena arena;
  EXPECT_EQ(CacheSlotOf(arena.Allocate(3 * kMegabyte)), 0);
  EXPECT_EQ(CacheSlotOf(arena.Allocate(2 * kMegabyte)), 3 * kLines);
  // More than any host could map.
  const size_t range = arena.ClaimRange((size_t{1} << 50) + kMegabyte);
  EXPECT_EQ(CacheSlotOf(arena.Allocate(kMegabyte)), 6 * kLines);
  const std::byte* part = arena.MapRange(range + 33 * kMegabyte + 64, 64);
  EXPECT_EQ(CacheSlotOf(part), 6 * kLines + 1);
  EXPECT_TRUE(arena.Contains(part));
  EXPECT_FALSE(arena.Contains(&arena));
}

TEST(GrowingArray, KeepsItsElementsAsItGrowsAndIsZeroWhenMadeAgain) {
  EXPECT_OK(OnRoundMachine([] {
    for (int round = 0; round < 2; ++round) {
      const internal::GrowingArray<Sim, uint64_t, 10> array(
          {.limit = 1 << 20, .initial = 1, .width = 3}, "array");
      EXPECT_FALSE(array.HasRoomFor(1024));
      for (size_t i = 0; i < 1 << 20; i += 100'003) {
        array.MakeRoomFor(i);
        EXPECT_EQ(std::exchange(array[i], i + 1), 0);
      }
      for (size_t i = 0; i < 1 << 20; i += 100'003) {
        EXPECT_EQ(array[i], i + 1);
        EXPECT_EQ(
            CacheSlotOf(&array[i]),
            (CacheSlotOf(&array[0]) + i * 24 / 64) % internal::kTrackedLines);
      }
    }
  }));
}

}  // namespace
}  // namespace lwsim::test
