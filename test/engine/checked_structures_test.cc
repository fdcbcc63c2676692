// The shared structures under the checker, which also watches every plain
// access in them for a race. With its lock taken away, each scenario must
// race, and must break its own rule if the race is let through.

#include "check/check_support.h"
#include "lwsim/clog.h"
#include "lwsim/proc_array.h"
#include "lwsim/wal_buffer.h"
#include "workload/self_check.h"

namespace lwsim::test {
namespace {

template <class P>
struct NoLock {
  void lock() {}
  void unlock() {}
};

void ExpectSound(const char* rule,
                 const std::function<void(const LockDesign&)>& scenario,
                 CheckOptions options) {
  const CheckResult result = CheckScenario([&] { scenario({}); }, options);
  EXPECT_TRUE(result.ok() && result.is_exhaustive) << result.ToString();
  const LockDesign none = LockDesign::Of<NoLock>("NoLock");
  const auto unlocked = [&] { scenario(none); };
  EXPECT_EQ(CheckScenario(unlocked, options).verdict,
            CheckResult::Verdict::kDataRace);
  options.stops_at_races = false;
  EXPECT_THAT(CheckScenario(unlocked, options).summary, HasSubstr(rule));
}

TEST(CheckedStructure, SnapshotsKeepCommitOrder) {
  ExpectSound(
      "a snapshot breaks commit order",
      [](const LockDesign& lock) {
        const auto array =
            ProcArray<Check>::Create({.max_backends = 3, .lock = lock}).value();
        std::array backends = {array->Connect().value(),
                               array->Connect().value(),
                               array->Connect().value()};
        Check::RunThreads(3, [&](int thread) {
          auto& backend = backends[thread];
          if (thread == 0) {
            return Require(
                internal::CheckSnapshot(backend.TakeSnapshot(), kInvalidXid, {},
                                        kFirstNormalXid)
                    .ok(),
                "a snapshot breaks commit order");
          }
          backend.AssignXid().IgnoreError();
          backend.EndTransaction();
        }).IgnoreError();
      },
      {.random_schedules = 2000});
}

TEST(CheckedStructure, ACommitSurvivesItsPagesEviction) {
  constexpr Xid kPage = 32'768;
  ExpectSound(
      "a commit was lost",
      [](const LockDesign& lock) {
        const auto clog =
            Clog<Check>::Create({.slots = 2, .lock = lock}).value();
        clog->Extend(kPage);
        clog->Extend(2 * kPage);
        Check::RunThreads(2, [&](int thread) {
          thread == 0 ? clog->SetStatus(kPage, XidStatus::kCommitted, 1)
                      : void(clog->Connect().Lookup(5));
        }).IgnoreError();
        Require(clog->Connect().Lookup(kPage).status == XidStatus::kCommitted,
                "a commit was lost");
      },
      {.preemptions = 1, .random_schedules = 50});
}

TEST(CheckedStructure, ARecordAfterTheRedoPointerHasItsImageAndIsFlushed) {
  ExpectSound(
      "an image is missing",
      [](const LockDesign& lock) {
        int images = 0;
        const auto wal =
            WalBuffer<Check>::Create({.pages = 4,
                                      .insert_lock = lock,
                                      .on_written =
                                          [&](const WrittenWalRecord& record) {
                                            images += record.images;
                                          }})
                .value();
        const WalPageChange page = {.page_lsn =
                                        wal->Connect().Insert({}).value()};
        Lsn end = 0;
        Lsn redo = 0;
        Check::RunThreads(2, [&](int thread) {
          auto backend = wal->Connect();
          if (thread == 0) {
            backend.Flush(end = backend.Insert({.pages = {&page, 1}}).value());
            return Require(backend.IsFlushed(end), "a flush returned early");
          }
          redo = backend.MoveRedoPointer();
          backend.Flush(backend.Insert({}).value());
        }).IgnoreError();
        Require(images == (end > redo ? 1 : 0), "an image is missing");
        Require(wal->Verify().value_or(0) == 3, "the log does not read back");
      },
      {.random_schedules = 500});
}

}  // namespace
}  // namespace lwsim::test
