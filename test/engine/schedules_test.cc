// Scripted schedules for the parts of the engine that wait.

#include "engine/table.h"
#include "run/settings.h"
#include "test_support.h"
#include "workload/tables.h"

namespace lwsim::test {
namespace {

TEST(ClogSchedule, TwoMissesOnOnePageMakeOneReadAndLeaveTheControlLockFree) {
  LockStats stats;
  EXPECT_OK(OnRoundMachine([&] {
    const auto device = Device<Sim>::Create({.page_copy_cost = 1ms}).value();
    const auto clog =
        Clog<Sim>::Create({.stats = &stats, .device = device.get()}).value();
    clog->Extend(kFirstNormalXid);
    const auto look_up = [&](nanoseconds when, Xid xid, nanoseconds done_by) {
      return [=, &clog] {
        At(when);
        clog->Connect().Lookup(xid);
        EXPECT_LT(Sim::Now(), done_by);
      };
    };
    RunScript({look_up(0us, 100'000, 1100us), look_up(300us, 100'001, 1200us),
               look_up(600us, 5, 700us)});
  }));
  EXPECT_EQ(stats.Total("XactSLRU").blk, 0);
  EXPECT_EQ(stats.Total("XactBuffer").exacq, 1);
  EXPECT_EQ(stats.Total("XactBuffer").blk, 1);
}

TEST(WalSchedule, CommitsThatArriveDuringASyncShareTheNext) {
  LockStats stats;
  EXPECT_OK(OnRoundMachine([&] {
    const auto device = Device<Sim>::Create({.latency = 10ms}).value();
    const auto wal =
        WalBuffer<Sim>::Create({.stats = &stats, .device = device.get()})
            .value();
    EXPECT_OK(Sim::RunThreads(5, [&](int thread) {
      At(thread * 1ms);
      auto backend = wal->Connect();
      backend.Flush(backend.Insert({}).value());
    }));
    EXPECT_NEAR(Sim::Now() / 100us, 203, 3);
  }));
  // In 2011 each waiter takes the lock, if only to find its work done.
  EXPECT_EQ(stats.Total("WALWrite").exacq, 5);
  EXPECT_EQ(stats.Total("WALWrite").blk, 4);
}

TEST(RowSchedule, UpdatersWaitInTurnInNoLWLockAndLoseNothing) {
  EXPECT_OK(OnRoundMachine([] {
    const auto server = std::make_unique<internal::Server<Sim>>(
        internal::ParseSettings({{"shared_buffers", "1MB"}}).value(), 3, 0);
    internal::Table<Sim> branches(internal::Schema(1, true).branches);
    std::string order;
    EXPECT_OK(Sim::RunThreads(3, [&](int thread) {
      internal::Backend<Sim> backend(*server, thread);
      internal::Block room = internal::kNoBlock;
      At((thread + 1) * 1ms);
      backend.TakeSnapshot();
      EXPECT_OK(branches.Update(backend, internal::Plan::kIndex, 0, 1 << thread,
                                room));
      order += std::to_string(thread);
      Sim::Work(5ms);
      backend.Commit();
      EXPECT_EQ(backend.activity().row_wait_ns > 3'000'000, thread > 0);
    }));
    EXPECT_EQ(order, "012");
    EXPECT_EQ(branches.heap().Sum().balance, 7);
    EXPECT_EQ(server->stats.Total("LockManager").blk, 0);
  }));
}

}  // namespace
}  // namespace lwsim::test
