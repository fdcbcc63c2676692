// Mistakes in a program that uses the library on real threads.

#include <memory>
#include <stdexcept>

#include "lwsim/clog.h"
#include "lwsim/proc_array.h"
#include "lwsim/wal_buffer.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

TEST(Outliving, ABackendThatOutlivesItsStructureIsNamed) {
  EXPECT_DEATH(
      {
        auto array = ProcArray<Native>::Create().value();
        auto backend = array->Connect().value();
        array.reset();
      },
      "a ProcArray::Backend has outlived its ProcArray");
  auto reader = Clog<Native>::Create().value()->Connect();
  EXPECT_DEATH(reader.Lookup(5), "a Clog::Backend has outlived its Clog");
  auto log = WalBuffer<Native>::Create({.pages = 4}).value()->Connect();
  EXPECT_DEATH(log.Insert({}).IgnoreError(), "has outlived its WalBuffer");
}

TEST(Outliving, LocksAndStructuresMayOutliveTheirStatsAndTheirDevice) {
  auto stats = std::make_unique<LockStats>(LockStats::Options{.timing = true});
  auto device = Device<Native>::Create().value();
  Counted<Native, SpinLWLock> lock(*stats, "Queue");
  const auto wal =
      WalBuffer<Native>::Create(
          {.pages = 4, .stats = stats.get(), .device = device.get()})
          .value();
  const auto clog =
      Clog<Native>::Create({.stats = stats.get(), .device = device.get()})
          .value();
  stats.reset();
  device.reset();
  const std::lock_guard guard(lock);
  ASSERT_OK(wal->Connect().Insert({}));
  EXPECT_EQ(wal->Verify().value(), 1);
  clog->SetStatus(5, XidStatus::kCommitted);
  clog->Checkpoint();
  EXPECT_EQ(clog->Connect().Lookup(5).status, XidStatus::kCommitted);
}

TEST(HugeDurations, ARealWaitEndsOnlyWithItsPost) {
  Native::Semaphore semaphore;
  EXPECT_OK(Native::RunThreads(2, [&](int thread) {
    if (thread == 0) {
      EXPECT_TRUE(semaphore.WaitFor(nanoseconds::max()));
    } else {
      Native::Sleep(20ms);
      semaphore.Post();
    }
  }));
}

[[noreturn]] void ThrowMine() { throw std::runtime_error("mine"); }

TEST(Throwing, FromARealThreadGivesAStatus) {
  EXPECT_EQ(Native::RunThreads(3, [](int) { ThrowMine(); }),
            absl::AbortedError("an exception: mine"));
  EXPECT_TRUE(absl::IsResourceExhausted(
      Native::RunThreads(1, [](int) { throw std::bad_alloc(); })));
}

TEST(Throwing, FromEitherHookEndsARunWithAStatus) {
  std::vector<std::string> places = {"native"};
#ifndef LWSIM_THREAD_SANITIZER  // It cannot follow fibers.
  places.emplace_back(kRoundMachine);
#endif
  for (const std::string& on : places) {
    // With a rate, it soon reaches its first report, and never its end.
    const RunOptions options = {.clients = 4,
                                .scale = 1,
                                .transactions = 1'000'000,
                                .rate = 1000,
                                .on = on};
    for (const RunHooks& hooks :
         {RunHooks{.on_progress = [](auto&) -> bool { ThrowMine(); }},
          RunHooks{.on_transaction = [](auto&) { ThrowMine(); }}}) {
      EXPECT_EQ(lwsim::Run(options, hooks).status(),
                absl::AbortedError("an exception: mine"));
    }
  }
}

TEST(Throwing, FromAStructuresHookLeavesItUsable) {
  const auto wal = WalBuffer<Native>::Create(
                       {.pages = 4, .on_written = [](auto&) { ThrowMine(); }})
                       .value();
  auto log = wal->Connect();
  EXPECT_THROW(log.Flush(log.Insert({}).value()), std::runtime_error);
  EXPECT_EQ(wal->Verify().value(), 1);

  const auto clog =
      Clog<Native>::Create({.flush_wal = [](Lsn) { ThrowMine(); }}).value();
  clog->SetStatus(5, XidStatus::kCommitted, /*commit_lsn=*/8);
  EXPECT_THROW(clog->Checkpoint(), std::runtime_error);
  EXPECT_EQ(clog->Connect().Lookup(5).status, XidStatus::kCommitted);
}

// NOLINTNEXTLINE(misc-no-recursion)
[[gnu::noinline]] int Recurse(int depth) {
  volatile char frame[1000];
  frame[0] = 1;
  return depth == 0 ? 0 : Recurse(depth - 1) + frame[0];
}

TEST(RealThreads, AStackOverflowIsNamed) {
#if defined(LWSIM_ADDRESS_SANITIZER) || defined(LWSIM_THREAD_SANITIZER)
  GTEST_SKIP() << "a sanitizer changes a thread's stack, and reports by itself";
#endif
  EXPECT_DEATH(
      Native::RunThreads(1, [](int) { Recurse(100'000); }).IgnoreError(),
      "stack overflow: thread 0 of lwsim::Native .* 1024 kB");
}

}  // namespace
}  // namespace lwsim::test
