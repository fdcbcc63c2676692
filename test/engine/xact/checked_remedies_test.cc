// The later ProcArray and CLOG under the checker, which also watches every
// plain access in them for a race, and every sleeper for a lost wake-up.

#include <optional>

#include "check/check_support.h"
#include "lwsim/clog.h"
#include "lwsim/proc_array.h"
#include "workload/self_check.h"

namespace lwsim::test {
namespace {

using CheckArray = ProcArray<Check>;

constexpr Xid kPage = 32'768;
constexpr std::array kLayouts = {ProcArrayLayout::kPgproc,
                                 ProcArrayLayout::kPgxact,
                                 ProcArrayLayout::kDense};

struct LockUse {
  int taken = 0;
  bool is_held = false;
};

// Every try fails, so no preemption is spent on making a group form. It also
// takes few steps, and sees to it that no thread holds two.
template <class P>
class AlwaysContended {
 public:
  bool try_lock() { return false; }
  void lock() {
    LockUse& use = P::template Local<LockUse>();
    if (std::exchange(use.is_held, true)) P::Fail("two locks are held");
    ++use.taken;
    while (held_.exchange(true, std::memory_order_acquire)) {
      held_.wait(true, std::memory_order_relaxed);
    }
  }
  void unlock() {
    P::template Local<LockUse>().is_held = false;
    held_.store(false, std::memory_order_release);
    held_.notify_all();
  }

 private:
  Atomic<P, bool> held_{false};
};

const LockDesign kContended = LockDesign::Of<AlwaysContended>("Contended");

TEST(CheckedGroupClear, EndsEveryMemberOnceEvenIfItComesStraightBack) {
  int followers = 0;
  ExpectPasses(
      [&] {
        const auto array =
            CheckArray::Create(
                {.max_backends = 3, .lock = kContended, .group_clear = true})
                .value();
        std::array backends = {array->Connect().value(),
                               array->Connect().value(),
                               array->Connect().value()};
        for (auto& backend : backends) backend.AssignXid().IgnoreError();
        Check::RunThreads(3, [&](int thread) {
          backends[thread].EndTransaction();
          followers += Check::Local<LockUse>().taken == 0 ? 1 : 0;
          if (thread == 0) {
            backends[0].AssignXid().IgnoreError();
            backends[0].EndTransaction();
          }
          Require(!Check::ThreadSemaphore().WaitFor(0s), "a post is left over");
        }).IgnoreError();
        const Snapshot& last = backends[0].TakeSnapshot();
        Require(last.completions == 4 && last.xmin == kFirstNormalXid + 4,
                "an ending was lost or repeated");
      },
      {.weak_outcomes = 0, .random_schedules = 2000});
  EXPECT_GT(followers, 0);
}

// The post also lets a follower see its flag clear before the leader's own
// post, and push itself again while the leader is still waking.
TEST(CheckedGroupClear, AFollowerOutwaitsAStrayPostAndGivesItBack) {
  ExpectPasses(
      [] {
        const auto array =
            CheckArray::Create(
                {.max_backends = 2, .lock = kContended, .group_clear = true})
                .value();
        std::array backends = {array->Connect().value(),
                               array->Connect().value()};
        Check::RunThreads(2, [&](int thread) {
          const Xid xid = backends[thread].AssignXid().value();
          Check::ThreadSemaphore().Post();
          backends[thread].EndTransaction();
          Require(!backends[thread].IsInProgress(xid), "it returned early");
          if (thread == 0) {
            backends[0].AssignXid().IgnoreError();
            backends[0].EndTransaction();
          }
          Check::ThreadSemaphore().Wait();
        }).IgnoreError();
      },
      {.preemptions = 3, .weak_outcomes = 0, .random_schedules = 500});
}

// With the server's own lock, whose waiters share the followers' semaphores.
TEST(CheckedGroupClear, KeepsCommitOrderInEveryLayout) {
  for (const ProcArrayLayout layout : kLayouts) {
    ExpectPasses(
        [&] {
          const auto array =
              CheckArray::Create(
                  {.max_backends = 3, .layout = layout, .group_clear = true})
                  .value();
          std::array backends = {array->Connect().value(),
                                 array->Connect().value(),
                                 array->Connect().value()};
          backends[1].AssignXid().IgnoreError();
          backends[2].AssignXid().IgnoreError();
          Check::RunThreads(3, [&](int thread) {
            if (thread > 0) return backends[thread].EndTransaction();
            Require(internal::CheckSnapshot(backends[0].TakeSnapshot(),
                                            kInvalidXid, {}, kFirstNormalXid)
                        .ok(),
                    "a snapshot breaks commit order");
          }).IgnoreError();
          Require(backends[0].TakeSnapshot().completions == 2,
                  "an ending was lost");
        },
        {.weak_outcomes = 0, .random_schedules = 500});
  }
}

TEST(CheckedReuse, ASnapshotHoldsBackTheHorizonAndIsNotReusedAfterAnEnding) {
  for (const ProcArrayLayout layout : kLayouts) {
    ExpectPasses(
        [&] {
          const auto array = CheckArray::Create({.max_backends = 2,
                                                 .layout = layout,
                                                 .group_clear = true,
                                                 .snapshot_reuse = true})
                                 .value();
          auto reader = array->Connect().value();
          auto writer = array->Connect().value();
          const Xid xid = writer.AssignXid().value();
          reader.TakeSnapshot();
          reader.ReleaseSnapshots();
          bool is_needed = false;
          bool is_removable = false;
          Check::RunThreads(2, [&](int thread) {
            if (thread == 0) {
              is_needed = reader.TakeSnapshot().IsRunning(xid);
              return;
            }
            writer.EndTransaction();
            writer.TakeSnapshot();
            is_removable = writer.IsRemovable(xid);
          }).IgnoreError();
          Require(is_needed != is_removable, "the horizon is wrong");
          Require(!reader.TakeSnapshot().IsRunning(xid), "a snapshot is stale");
        },
        {.random_schedules = 200});
  }
}

// The first backend leaves and joins again, which moves the others' entries
// down and up while one publishes an XID and the other clears one.
TEST(CheckedDenseLayout, NoXidIsLostOrLeftBehindWhenEntriesMove) {
  ExpectPasses(
      [] {
        const auto array =
            CheckArray::Create(
                {.max_backends = 3, .layout = ProcArrayLayout::kDense})
                .value();
        std::optional mover = array->Connect().value();
        auto starter = array->Connect().value();
        auto ender = array->Connect().value();
        const Xid ended = ender.AssignXid().value();
        Check::RunThreads(3, [&](int thread) {
          if (thread == 1) return starter.AssignXid().IgnoreError();
          if (thread == 2) return ender.EndTransaction();
          mover.reset();
          mover = array->Connect().value();
        }).IgnoreError();
        ender.AssignXid().IgnoreError();
        ender.EndTransaction();  // Now xmax is past the starter's XID.
        const Snapshot& snapshot = mover->TakeSnapshot();
        Require(snapshot.running == std::vector{starter.xid()} &&
                    !snapshot.IsRunning(ended),
                "an entry is wrong");
      },
      {.random_schedules = 1000});
}

// Each thread commits its XIDs in turn. Returns how often one took more locks
// than it had XIDs.
int ExpectAllCommit(const ClogOptions<Check>& clog_options,
                    const std::vector<std::vector<Xid>>& xids,
                    const CheckOptions& options) {
  int extra_locks = 0;
  ExpectPasses(
      [&] {
        const auto clog = Clog<Check>::Create(clog_options).value();
        for (const Xid xid : {kFirstNormalXid, kPage, 2 * kPage}) {
          clog->Extend(xid);
        }
        Check::RunThreads(static_cast<int>(xids.size()), [&](int thread) {
          for (const Xid xid : xids[thread]) {
            clog->Connect().SetStatus(xid, XidStatus::kCommitted);
          }
          extra_locks +=
              Check::Local<LockUse>().taken > std::ssize(xids[thread]) ? 1 : 0;
        }).IgnoreError();
        for (const std::vector<Xid>& own : xids) {
          for (const Xid xid : own) {
            Require(clog->Connect().Lookup(xid).status == XidStatus::kCommitted,
                    "a commit was lost");
          }
        }
      },
      options);
  return extra_locks;
}

// Neighbouring XIDs share a byte, so two updates under different locks race.
TEST(CheckedGroupUpdate, ServesEveryMember) {
  ExpectAllCommit({.slots = 3, .group_update = true}, {{4}, {5}, {6}},
                  {.random_schedules = 300});
}

// The second thread compares its page with the first's, which then leaves and
// comes back for another. Every page is resident, so only a change of bank
// takes an extra lock.
TEST(CheckedGroupUpdate, ALeaderChangesBankForAMemberWithAnotherPage) {
  EXPECT_GT(ExpectAllCommit(
                {.slots = 32,
                 .lock = kContended,
                 .group_update = true,
                 .banked = true},
                {{kPage, 2 * kPage}, {kPage + 1}},
                {.preemptions = 3, .weak_outcomes = 0, .random_schedules = 0}),
            0);
}

// A stale read of the top member's page shows page 0. The third thread stays
// out, and updates the same byte as the one that got in.
TEST(CheckedGroupUpdate, AStrayMemberIsServedUnderItsOwnBanksLock) {
  EXPECT_GT(ExpectAllCommit({.slots = 32,
                             .lock = kContended,
                             .group_update = true,
                             .banked = true},
                            {{kPage}, {4}, {5}},
                            {.preemptions = 1, .random_schedules = 300}),
            0);
}

// Page 0 has been evicted, so the leader drops the lock for I/O in mid-group.
TEST(CheckedGroupUpdate, AGroupSurvivesItsLeadersIo) {
  ExpectAllCommit({.slots = 2,
                   .lock = kContended,
                   .group_update = true,
                   .skip_busy_victims = true},
                  {{kPage}, {4}}, {.preemptions = 1, .random_schedules = 20});
}

}  // namespace
}  // namespace lwsim::test
