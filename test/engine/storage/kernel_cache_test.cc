#include "engine/storage/kernel_cache.h"

#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::Block;
using internal::Fork;
using internal::KernelCache;
using internal::Latch;

// A page takes 1 ms to transfer, and a seek 10 ms.
void OnSlowDisk(
    size_t capacity,
    const std::function<void(KernelCache<Sim>&, Latch<Sim>&)>& body) {
  EXPECT_OK(OnRoundMachine([&] {
    const auto device =
        Device<Sim>::Create({0ms, 8'192'000, 0ms, 10ms}).value();
    KernelCache<Sim> kernel(*device, capacity);
    Latch<Sim> latch;
    RunScript({[&] { body(kernel, latch); }});
  }));
}

int64_t MillisecondsOf(const std::function<void()>& step) {
  const nanoseconds start = Sim::Now();
  step();
  return (Sim::Now() - start + 500us) / 1ms;
}

TEST(KernelCache, ASyncPaysForEachDirtyPageOnceAndForEachRunOfThem) {
  OnSlowDisk(0, [](KernelCache<Sim>& kernel, Latch<Sim>& latch) {
    for (const Block block : {62, 63, 64, 63, 70, 200'000})
      kernel.Write({1, Fork::kMain, block});
    EXPECT_EQ(MillisecondsOf([&] { kernel.SyncFiles(latch); }), 5 + 3 * 10);
    EXPECT_EQ(MillisecondsOf([&] { kernel.SyncFiles(latch); }), 0);
  });
}

TEST(KernelCache, WhatExpiresIsWrittenBeforeAnySync) {
  OnSlowDisk(0, [](KernelCache<Sim>& kernel, Latch<Sim>& latch) {
    kernel.Write({1, Fork::kMain, 5});
    Sim::Sleep(29s);
    EXPECT_EQ(MillisecondsOf([&] { kernel.WriteBackExpired(latch); }), 0);
    Sim::Sleep(2s);
    EXPECT_EQ(MillisecondsOf([&] { kernel.WriteBackExpired(latch); }), 11);
    EXPECT_EQ(MillisecondsOf([&] { kernel.SyncFiles(latch); }), 0);
  });
}

TEST(KernelCache, ASmallOneKeepsTheLatestPages) {
  OnSlowDisk(3, [](KernelCache<Sim>& kernel, Latch<Sim>& /*latch*/) {
    kernel.Preload(1, 5);
    std::vector<int64_t> times;
    for (const Block block : {2, 0, 0, 4, 2}) {
      times.push_back(MillisecondsOf([&] {
        kernel.Read({1, Fork::kMain, block});
      }));
    }
    EXPECT_THAT(times, ElementsAre(0, 11, 0, 0, 11));
  });
}

}  // namespace
}  // namespace lwsim::test
