// pg_stat_statements. Its table's lock is taken exclusively only to add an
// entry, so clients meet at that lock's cache line, and at each entry's
// spinlock.

#ifndef LWSIM_LIB_ENGINE_STATEMENT_STATS_H_
#define LWSIM_LIB_ENGINE_STATEMENT_STATS_H_

#include "locks/lock_array.h"
#include "locks/spin_meter.h"
#include "platform/memory.h"

namespace lwsim::internal {

template <Platform P>
class StatementStats {
 public:
  StatementStats(size_t query_ids, const LockChoices& locks)
      : lock_(kStatementStatsLock, locks),
        meter_(kStatementEntrySpinlock, locks),
        entries_(query_ids, "pg_stat_statements") {}

  // pgss_store. Parsing only makes sure of the entry, and counts nothing.
  void Store(size_t query_id, bool is_counted) const {
    Entry& entry = entries_[query_id];
    const auto count = [&] {
      if (!is_counted) return;
      const SpinHold spin(meter_, entry.mutex);
      entry.calls.set(entry.calls.get() + 1);
      P::NoteWrite(entry.counters.data(), entry.counters.size());
    };
    {
      const Hold hold(lock_[0], kShared);
      if (entry.exists.get()) return count();
    }
    const Hold hold(lock_[0], kExclusive);
    entry.exists.set(true);
    count();
  }

 private:
  // As in the extension, the key comes first and the spinlock last.
  struct alignas(kCacheLine) Entry {
    Plain<P, bool> exists;
    Plain<P, uint64_t> calls;
    std::array<std::byte, 368> counters;
    SpinLock<P> mutex;
  };

  const LockArray<P> lock_;
  const SpinMeter<P> meter_;
  const ZeroedArray<P, Entry> entries_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STATEMENT_STATS_H_
