// Busy ProcArrays and CLOGs with every combination of switches, for real and
// simulated threads alike.

#ifndef LWSIM_TEST_ENGINE_STRUCTURE_LOADS_H_
#define LWSIM_TEST_ENGINE_STRUCTURE_LOADS_H_

#include <atomic>
#include <optional>
#include <vector>

#include "lwsim/clog.h"
#include "lwsim/proc_array.h"
#include "test_support.h"
#include "workload/self_check.h"

namespace lwsim::test {

inline constexpr Xid kXidsPerPage = 32'768;

inline constexpr int kProcArrayVariants = 24;
inline ProcArrayOptions ProcArrayVariant(int number) {
  return {.layout = static_cast<ProcArrayLayout>(number / 8),
          .group_clear = (number & 1) != 0,
          .snapshot_reuse = (number & 2) != 0,
          .remember_ended = (number & 4) != 0};
}

inline constexpr int kClogVariants = 16;
template <class P>
ClogOptions<P> ClogVariant(int number) {
  const bool banked = (number & 2) != 0;
  return {.slots = banked ? 32 : 3,
          .group_update = (number & 1) != 0,
          .banked = banked,
          .skip_busy_victims = (number & 4) != 0,
          .defer_sync = (number & 8) != 0};
}

// Seems contended on any machine, so that groups form.
template <class P>
struct ReluctantLock : SpinLWLock<P> {
  void lock() {
    if (P::Random() % 4 == 0) P::Sleep(20us);
    SpinLWLock<P>::lock();
  }
  bool try_lock() { return P::Random() % 2 == 0 && SpinLWLock<P>::try_lock(); }
};

template <class P>
struct LockWithoutTry {
  void lock() {}
  void unlock() {}
};

// The oracle: every snapshot keeps commit order; a transaction has ended when
// EndTransaction returns; nothing is called removable that a held snapshot
// sees as running; and each ending is counted once. Returns the followers.
template <class P>
uint64_t LoadProcArray(ProcArrayOptions options, int threads, int rounds) {
  LockStats stats;
  const Xid first = options.first_xid = ~Xid{0} - 100;
  options.max_backends = threads;
  options.stats = &stats;
  const auto array = ProcArray<P>::Create(options).value();
  // Relaxed, so as to hide no race from ThreadSanitizer.
  std::atomic<Xid> removed = first - 1;
  std::atomic<uint64_t> connections = 0;
  EXPECT_OK(P::RunThreads(threads, [&](int /*thread*/) {
    std::optional<typename ProcArray<P>::Backend> connection;
    for (int round = 0; round < rounds; ++round) {
      if (P::Random() % 16 == 0) connection.reset();
      if (!connection) connections.fetch_add(1, std::memory_order_relaxed);
      auto& backend = connection ? *connection
                                 : connection.emplace(array->Connect().value());
      const auto take = [&]() -> const Snapshot& {
        P::Work(nanoseconds(P::Random() % 2000));
        const Snapshot& snapshot = backend.TakeSnapshot();
        EXPECT_OK(internal::CheckSnapshot(snapshot, backend.xid(), {}, first));
        return snapshot;
      };
      const Xid xmin = take().xmin;
      const Xid xid = backend.AssignXid().value();
      if (const Xid old = take().global_xmin - 1 + P::Random() % 4;
          old >= kFirstNormalXid && backend.IsRemovable(old)) {
        removed.store(old, std::memory_order_relaxed);
      }
      EXPECT_TRUE(XidPrecedes(removed.load(std::memory_order_relaxed), xmin));
      backend.EndTransaction();
      EXPECT_FALSE(backend.IsInProgress(xid));
      EXPECT_FALSE(take().IsRunning(xid));
      backend.ReleaseSnapshots();
    }
  }));
  EXPECT_EQ(array->OldestXmin(), array->NextXid());
  const LockCounts counts = stats.Total("ProcArray");
  EXPECT_EQ(counts.exacq + counts.uncounted_exacq + counts.followers,
            threads * rounds + 2 * connections);
  EXPECT_EQ(counts.uncounted_exacq + counts.followers > 0, options.group_clear);
  return counts.followers;
}

// The oracle: a status can be read as soon as it is set and ever after, and
// its LSN is kept until WAL has been flushed past it. Most XIDs share a page,
// and the rest cause evictions. Returns the followers.
template <class P>
uint64_t LoadClog(ClogOptions<P> options, int threads, int rounds) {
  constexpr Xid kPages = 48;
  LockStats stats;
  std::atomic<Lsn> flushed = 0;
  const auto device = Device<P>::Create({.latency = 10us}).value();
  options.stats = &stats;
  options.device = device.get();
  options.flush_wal = [&](Lsn lsn) {
    for (Lsn old = 0; old < lsn && !flushed.compare_exchange_weak(
                                       old, lsn, std::memory_order_relaxed);) {
    }
  };
  const auto clog = Clog<P>::Create(options).value();
  for (Xid page = 1; page <= kPages; ++page) clog->Extend(page * kXidsPerPage);

  std::vector<Xid> xids(threads * rounds);
  const auto entry_of = [](Xid number) {
    return number % 5 == 0 ? ClogEntry{XidStatus::kAborted}
                           : ClogEntry{XidStatus::kCommitted, number};
  };
  const auto expect_set = [&](Xid number) {
    const ClogEntry found = clog->Connect().Lookup(xids[number]);
    EXPECT_EQ(found.status, entry_of(number).status);
    EXPECT_GE(
        std::max(found.commit_lsn, flushed.load(std::memory_order_relaxed)),
        entry_of(number).commit_lsn);
  };
  EXPECT_OK(P::RunThreads(threads, [&](int thread) {
    auto backend = clog->Connect();
    for (Xid number = thread; number < xids.size(); number += threads) {
      const Xid page = P::Random() % 3 != 0 ? kPages : 1 + P::Random() % kPages;
      const ClogEntry entry = entry_of(number);
      xids[number] = page * kXidsPerPage + number;
      backend.SetStatus(xids[number], entry.status, entry.commit_lsn);
      expect_set(number);
      if (P::Random() % 50 == 0) clog->Checkpoint();
      if (P::Random() % 20 == 0) clog->CleanOldest();
    }
  }));
  for (Xid number = 0; number < xids.size(); ++number) expect_set(number);
  return stats.Total("XactSLRU").followers;
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_ENGINE_STRUCTURE_LOADS_H_
