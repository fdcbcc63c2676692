// Where a reader can announce itself without writing to the lock: a cache line
// for each thread, in one table that all the locks of a machine share.

#ifndef LWSIM_INTERNAL_READER_SLOTS_H_
#define LWSIM_INTERNAL_READER_SLOTS_H_

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "lwsim/platform.h"

namespace lwsim::internal {

// All accesses to `rows_` are sequentially consistent, so that a writer which
// must see a reader's slot also scans that far.
template <Platform P>
class ReaderSlots {
 public:
  using Slot = Atomic<P, const void*>;  // A lock that is held shared, or null.

  static ReaderSlots& Get() { return P::template Singleton<ReaderSlots>(); }

  // Only the calling thread fills it. Another of its locks may be there.
  Slot& Mine(const void* lock) { return At(P::ThreadIndex(), lock); }

  // Fills the calling thread's slot, unless another of its locks is there. The
  // store is sequentially consistent, as are the loads in ForEachReaderOf.
  bool TryAnnounce(const void* lock) {
    Slot& slot = Mine(lock);
    if (slot.load(std::memory_order_relaxed) != nullptr) return false;
    for (int rows = rows_.load();
         rows <= P::ThreadIndex() &&
         !rows_.compare_exchange_strong(rows, P::ThreadIndex() + 1);) {
    }
    slot.store(lock);
    return true;
  }

  template <class Visit>
  void ForEachReaderOf(const void* lock, Visit visit) {
    for (int thread = 0, rows = rows_.load(); thread < rows; ++thread) {
      if (Slot& slot = At(thread, lock); slot.load() == lock) visit(slot);
    }
  }

 private:
  static constexpr size_t kSlotsPerThread = 8;

  // Two lines apart, since some processors fetch lines in pairs.
  struct alignas(128) Row {
    std::array<Slot, kSlotsPerThread> slots{};
  };

  Slot& At(int thread, const void* lock) {
    return table_[static_cast<size_t>(thread)]
        .slots[reinterpret_cast<uintptr_t>(lock) / 32 % kSlotsPerThread];
  }

  Atomic<P, int> rows_{0};
  std::array<Row, P::kThreadLimit> table_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_READER_SLOTS_H_
