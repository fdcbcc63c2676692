// Parallel insertion, group commit and the waits under them, in the checker.
// It finds a deadlock or a lost wake-up by itself, and a write of unfinished
// bytes as a data race.

#include "check/check_support.h"
#include "engine/wal/wal_stress.h"
#include "locks/waitable_locks.h"

namespace lwsim::test {
namespace {

using internal::kExclusive;
using internal::LockWaits;
using CheckWal = WalBuffer<Check>;

// It has the members, but from under a lock of its own.
template <class P>
struct DerivedLock : SpinLWLock<P> {
  void lock() { SpinLWLock<P>::lock(); }
};
static_assert(internal::HasAcquireOrWait<SpinLWLock<Check>>);
static_assert(internal::HasWaitForVar<SpinLWLock<Sim>, Atomic<Sim, uint64_t>>);
static_assert(
    internal::HasWaitForVar<AtomicLWLock<Sim>, Atomic<Sim, uint64_t>>);
static_assert(!internal::HasAcquireOrWait<DerivedLock<Check>>);

void RunAll(const std::vector<std::function<void()>>& threads) {
  Check::RunThreads(static_cast<int>(threads.size()), [&](int thread) {
    threads[thread]();
  }).IgnoreError();
}

// Two designs have the members; the third gets a ReleaseWatch.
class CheckedWal : public ::testing::TestWithParam<LockDesign> {
 protected:
  // Parallel insertion under two locks, into a ring of four pages.
  static std::unique_ptr<CheckWal> Create(bool group_commit,
                                          bool atomic_positions) {
    return CheckWal::Create({.pages = 4,
                             .insert_lock = GetParam(),
                             .write_lock = GetParam(),
                             .parallel_insert = true,
                             .insert_locks = 2,
                             .mapping_lock = GetParam(),
                             .group_commit = group_commit,
                             .atomic_positions = atomic_positions})
        .value();
  }

  static Lsn Insert(CheckWal& wal, int process, size_t bytes) {
    static const std::vector<std::byte> data(40'000, std::byte{7});
    return wal.Connect(process)
        .Insert({.data = std::span(data).first(bytes)})
        .value();
  }

  static void Commit(CheckWal& wal, int process, size_t bytes) {
    const Lsn end = Insert(wal, process, bytes);
    wal.Connect().Flush(end);
    Require(wal.Connect().IsFlushed(end), "a flush returned early");
  }

  // Two records, which leave 64 bytes of the ring. The end of its first page is
  // unwritten, so the next long record must write that before it can wrap.
  static void FillRing(CheckWal& wal) {
    Commit(wal, 0, 8000);
    const Lsn end = Insert(wal, 0, 24'548);
    Require(end == wal.Positions().redo + 4 * 8192 - 64,
            "the ring is not full");
  }

  static void RequireRecords(CheckWal& wal, uint64_t count) {
    Require(wal.Verify().value_or(0) == count, "the log does not read back");
  }
};

TEST_P(CheckedWal, AcquireOrWaitExcludesAndLosesNoWakeUp) {
  ExpectPasses(
      [] {
        const internal::WaitableLocks<Check> locks(
            internal::kWalWriteLock, GetParam(), nullptr, LockWaits::kRelease);
        Plain<Check, int> guarded;
        const auto acquire = [&] {
          const internal::Hold hold(locks[0], kExclusive);
          guarded.set(1);
        };
        const auto acquire_or_wait = [&] {
          while (!locks[0].AcquireOrWait()) {
          }
          guarded.set(2);
          locks[0].Unlock(kExclusive);
        };
        RunAll({acquire, acquire_or_wait, [&] {
                  // It leaves without a try, and must strand nobody.
                  if (locks[0].AcquireOrWait()) locks[0].Unlock(kExclusive);
                  acquire();
                }});
      },
      {.random_schedules = 3000});
}

TEST_P(CheckedWal, ProgressWakesAWaiterForWhomTheHolderWaits) {
  ExpectPasses(
      [] {
        const internal::WaitableLocks<Check> locks(internal::kWalInsertLock,
                                                   GetParam(), nullptr,
                                                   LockWaits::kProgress);
        Check::Semaphore has_waited;
        const auto hold = [&](bool publishes) {
          locks[0].Acquire();
          if (publishes) {
            locks[0].PublishProgress(1);
            has_waited.Wait();
          }
          locks[0].ForgetProgress();
          locks[0].Unlock(kExclusive);
        };
        RunAll({[&] { hold(true); }, [&] { hold(false); },
                [&] {
                  uint64_t seen = 0;
                  while (!locks[0].WaitForProgress(seen) && seen == 0) {
                  }
                  has_waited.Post();
                }});
      },
      {.random_schedules = 3000});
}

TEST_P(CheckedWal, GroupCommitFlushesEveryone) {
  for (const bool parallel : {false, true}) {
    ExpectPasses(
        [&] {
          const auto wal = CheckWal::Create({.pages = 4,
                                             .insert_lock = GetParam(),
                                             .write_lock = GetParam(),
                                             .parallel_insert = parallel,
                                             .insert_locks = 2,
                                             .group_commit = true,
                                             .atomic_positions = parallel})
                               .value();
          wal->Connect().FlushLater(Insert(*wal, 0, 0));
          RunAll({[&] { Commit(*wal, 0, 16); }, [&] { Commit(*wal, 1, 16); },
                  [&] { wal->Connect().Flush(wal->Positions().inserted); }});
          RequireRecords(*wal, 3);
        },
        {.max_schedules = 0, .random_schedules = 500});
  }
}

TEST_P(CheckedWal, AFlusherLetsAnInserterWriteToWrapTheRing) {
  for (const bool group_commit : {false, true}) {
    ExpectPasses(
        [&] {
          const auto wal =
              Create(group_commit, /*atomic_positions=*/group_commit);
          FillRing(*wal);
          RunAll({[&] { Insert(*wal, 0, 100); }, [&] { Commit(*wal, 1, 16); }});
          RequireRecords(*wal, 4);
        },
        {.preemptions = 1, .weak_outcomes = 0, .random_schedules = 50});
  }
}

TEST_P(CheckedWal, ARedoMoveLetsAnInserterWaitAndGetsItsImage) {
  ExpectPasses(
      [] {
        const auto wal =
            Create(/*group_commit=*/true, /*atomic_positions=*/false);
        FillRing(*wal);
        const Lsn before = wal->Positions().inserted;
        const WalPageChange page = internal::PageChange(before, 200, 100);
        Lsn end = 0;
        Lsn redo = 0;
        RunAll({[&] {
                  end = wal->Connect(1).Insert({.pages = {&page, 1}}).value();
                },
                [&] { redo = wal->Connect().MoveRedoPointer(); }});
        RequireRecords(*wal, 3);
        Require((end - before > 200) == (end > redo), "an image is missing");
      },
      {.preemptions = 1, .weak_outcomes = 0, .random_schedules = 50});
}

TEST_P(CheckedWal, ARecordLongerThanTheRingWaitsForOneThatNeedsTheMappingLock) {
  ExpectPasses(
      [] {
        const auto wal =
            Create(/*group_commit=*/true, /*atomic_positions=*/true);
        RunAll(
            {[&] { Insert(*wal, 0, 16); }, [&] { Insert(*wal, 1, 33'000); }});
        RequireRecords(*wal, 2);
      },
      {.max_schedules = 0, .random_schedules = 60});
}

TEST_P(CheckedWal, TheWriterWaitsForInsertionsAndPreparesOnlyWrittenSlots) {
  ExpectPasses(
      [] {
        const auto wal =
            Create(/*group_commit=*/true, /*atomic_positions=*/false);
        Commit(*wal, 0, 8000);
        Insert(*wal, 0, 0);
        wal->Connect().FlushLater(wal->Positions().inserted);
        wal->Connect().FlushInBackground();
        wal->Connect().MoveRedoPointer();  // It must leave no progress behind.
        RunAll({[&] { Insert(*wal, 0, 16); },
                [&] {
                  Insert(*wal, 1, 100);
                  wal->Connect().FlushInBackground();
                }});
        RequireRecords(*wal, 4);
      },
      {.preemptions = 1, .weak_outcomes = 0, .random_schedules = 50});
}

INSTANTIATE_TEST_SUITE_P(
    Designs, CheckedWal,
    ::testing::Values(LockDesign::Of<SpinLWLock>("SpinLWLock"),
                      LockDesign::Of<AtomicLWLock>("AtomicLWLock"),
                      LockDesign::Of<BareLock>("BareLock")),
    [](const auto& design) { return design.param.name(); });

}  // namespace
}  // namespace lwsim::test
