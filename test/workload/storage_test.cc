// The disk, the kernel's cache, checkpoints and the background writer.

#include <algorithm>
#include <numeric>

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

Result Steady(std::map<std::string, std::string> settings,
              bool unlogged = false) {
  settings.insert({{"shared_buffers", "64MB"}, {"checkpoint_timeout", "4s"}});
  absl::StatusOr<Result> result = lwsim::Run({.clients = 2,
                                              .scale = 2,
                                              .seconds = 11,
                                              .scripts = {"simple-update"},
                                              .rate = 300,
                                              .unlogged_tables = unlogged,
                                              .on = kRoundMachine,
                                              .settings = settings});
  EXPECT_OK(result);
  return result.ok() ? *result : Result();
}

Timeline TimelineOf(const Result& result) {
  return result.timeline.value_or(Timeline());
}

TEST(Checkpoint, SpreadsItsWritesOverItsTargetAndSkipsUnloggedPages) {
  for (const double target : {0.0, 0.5}) {
    const auto checkpoints =
        TimelineOf(
            Steady({{"checkpoint_completion_target", std::to_string(target)}}))
            .checkpoints;
    ASSERT_EQ(checkpoints.size(), 2);
    const CheckpointTimes& first = checkpoints.front();
    EXPECT_NEAR(first.began, 4, 0.15);
    EXPECT_NEAR(first.sync_began.value_or(0) - first.began, 4 * target, 0.15);
    EXPECT_GT(first.ended, first.sync_began);
    EXPECT_GT(first.buffers_written, 1000);
  }
  EXPECT_EQ(TimelineOf(Steady({}, /*unlogged=*/true))
                .checkpoints.at(0)
                .buffers_written,
            0);
}

TEST(Checkpoint, ItsSyncStopsCommitsOnlyOnTheirDisk) {
  for (const bool one_disk : {false, true}) {
    const Result result = Steady({{"one_disk", one_disk ? "on" : "off"},
                                  {"data_device_seek", "4ms"},
                                  {"checkpoint_completion_target", "0"},
                                  {"synchronous_commit", "on"}});
    const Timeline timeline = TimelineOf(result);
    const std::vector<uint64_t>& counts = timeline.transactions;
    ASSERT_GE(counts.size(), 11);
    EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), uint64_t{0}),
              result.transactions);
    EXPECT_EQ(counts[5] == 0, one_disk);
    EXPECT_EQ(timeline.latency.max_ns > 2e9, one_disk);
    EXPECT_EQ(timeline.latency.count, result.transactions);
    EXPECT_LE(timeline.latency_samples.size(), 2000);
    EXPECT_THAT(timeline.latency_samples,
                ::testing::Contains(::testing::Field(&LatencySample::latency_ns,
                                                     timeline.latency.max_ns)));
  }
}

TEST(BackgroundWriter, SparesBackendsTheirDirtyEvictions) {
  Result without =
      Steady({{"shared_buffers", "4MB"}, {"bgwriter_lru_maxpages", "0"}});
  Result with =
      Steady({{"shared_buffers", "4MB"}, {"bgwriter_lru_maxpages", "1000"}});
  EXPECT_EQ(without.activity["background_writes"], 0);
  EXPECT_GT(without.activity["buffer_writes"], 3000);
  EXPECT_GE(without.Lock("CheckpointerComm").exacq,
            without.activity["buffer_writes"]);
  EXPECT_LT(with.activity["buffer_writes"],
            without.activity["buffer_writes"] / 2);
}

}  // namespace
}  // namespace lwsim::test
