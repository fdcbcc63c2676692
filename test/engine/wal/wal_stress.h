// What the WAL's tests on the three platforms share.

#ifndef LWSIM_TEST_ENGINE_WAL_WAL_STRESS_H_
#define LWSIM_TEST_ENGINE_WAL_WAL_STRESS_H_

#include <algorithm>
#include <set>

#include "engine/wal/wal_records.h"
#include "lwsim/wal_buffer.h"
#include "test_support.h"

namespace lwsim::test {

// The least that a design may have.
template <class P>
class BareLock {
 public:
  void lock() { lock_.lock(); }
  void unlock() { lock_.unlock(); }

 private:
  SpinLWLock<P> lock_;
};

inline constexpr int kWalCombinations = 16;

// Each bit of `number` is a switch. The ring is the smallest.
template <class P>
WalBufferOptions<P> WalCombination(int number, const LockDesign& design = {}) {
  return {.pages = 4,
          .insert_lock = design,
          .write_lock = design,
          .parallel_insert = (number & 1) != 0,
          .insert_locks = 1 + number % 3,
          .mapping_lock = design,
          .group_commit = (number & 2) != 0,
          .wake_writer = [] {},
          .writer_flush_after = (number & 4) != 0 ? 16384 : 0,
          .wake_at_flush_after = (number & 4) != 0,
          .atomic_positions = (number & 8) != 0};
}

// Threads use every member at random, each changing a page of its own. All
// their records must read back where Insert said, with an image exactly if the
// redo pointer has moved to between the record and its page's last.
template <class P>
void StressWal(WalBufferOptions<P> options, int threads, int records,
               uint64_t seed) {
  std::vector<std::vector<Lsn>> inserted(threads), written(threads);
  std::vector<std::vector<Lsn>> redos(threads);
  std::set<Lsn> with_image;
  options.on_written = [&](const WrittenWalRecord& record) {
    written[record.xid].push_back(record.end);
    if (record.images > 0) with_image.insert(record.end);
  };
  const auto wal = WalBuffer<P>::Create(options).value();
  std::set<Lsn> all_redos = {wal->Positions().redo};
  const std::vector<std::byte> long_data(40'000, std::byte{7});

  ASSERT_OK(P::RunThreads(threads, [&](int thread) {
    internal::Random random(seed, static_cast<uint64_t>(thread));
    auto backend = wal->Connect(thread);
    Lsn end = 0;
    for (int i = 0; i < records; ++i) {
      P::Work(nanoseconds(random.Below(3000)));
      const WalPageChange page = internal::PageChange(end, 3000, 10);
      const std::span<const std::byte> data =
          random.Below(40) == 0 ? long_data
                                : internal::Filler(random.Below(900));
      end = backend.Insert({0, static_cast<Xid>(thread), data, {&page, 1}})
                .value();
      inserted[thread].push_back(end);
      const uint32_t dice = random.Below(16);
      if (dice == 0) redos[thread].push_back(backend.MoveRedoPointer());
      if (dice == 1) backend.FlushInBackground();
      if (dice == 2) backend.FlushLater(end);
      if (dice == 3) backend.Flush(end);
      if (dice == 4) wal->Connect().Flush(end);
      const WalPositions now = wal->Positions();
      EXPECT_TRUE(now.flushed <= now.written && end <= now.inserted &&
                  (now.flushed >= end || (dice != 3 && dice != 4)));
    }
  }));

  ASSERT_EQ(wal->Verify().value_or(0), threads * records);
  EXPECT_EQ(written, inserted);
  for (const auto& its : redos) all_redos.insert(its.begin(), its.end());
  for (const std::vector<Lsn>& ends : inserted) {
    for (size_t i = 0; i < ends.size(); ++i) {
      const auto redo = all_redos.lower_bound(i == 0 ? 0 : ends[i - 1]);
      ASSERT_EQ(with_image.contains(ends[i]),
                redo != all_redos.end() && *redo < ends[i]);
    }
  }
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_ENGINE_WAL_WAL_STRESS_H_
