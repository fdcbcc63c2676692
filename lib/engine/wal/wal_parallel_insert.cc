#include "engine/wal/wal_parallel_insert.h"

#include <algorithm>
#include <atomic>
#include <cstddef>

#include "engine/wal/wal_copy.h"
#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
ParallelWalInserter<P>::ParallelWalInserter(const WalParts<P>& parts)
    : WalInserter<P>(parts),
      lock_count_(static_cast<size_t>(parts.settings.wal_insert_locks)),
      group_commit_(parts.settings.group_commit),
      remembers_complete_(parts.settings.wal_atomic_positions),
      insertion_locks_(kWalInsertLock, parts.locks, LockWaits::kProgress,
                       lock_count_),
      mapping_lock_(kWalBufMappingLock, parts.locks),
      slot_ends_(static_cast<size_t>(parts.settings.wal_buffers) / kPageSize,
                 "WAL page map"),
      reservation_meter_(kWalPositionSpinlock, parts.locks),
      writer_(parts) {
  P::Label(&reservation_lock_, kCacheLine, "WAL insert position");
  P::Label(&redo_, kCacheLine, "WAL redo pointer");
  P::Label(&complete_, kCacheLine, "WAL complete position");
  P::Label(&initialized_, kCacheLine, "WAL page map");
}

template <Platform P>
std::optional<Lsn> ParallelWalInserter<P>::Insert(const WalRecord& record,
                                                  const WalPayload& payload,
                                                  unsigned& lock_choice,
                                                  WalPositions& logwrt_result) {
  // Keeping to one lock keeps its line in this core's cache. Moving on after a
  // sleep spreads the processes over the locks.
  const InsertionLock lock = insertion_locks_[lock_choice % lock_count_];
  if (!lock.Acquire()) ++lock_choice;
  logwrt_result.redo = redo_.load(std::memory_order_relaxed);
  if (payload.LacksImageBelow(this->ImageBelow(logwrt_result.redo))) {
    lock.Unlock(kExclusive);
    return std::nullopt;
  }

  const Space space = ReserveXLogInsertLocation(payload.size());
  const WalRecordHeader header = payload.Header(record, space.previous_record);
  // Whoever reserved the start of this page may not have reached it yet.
  if (RoomInPage(space.from) >= sizeof(header))
    GetXLogBuffer(space.from, lock, logwrt_result);
  const auto enter_page = [&](Lsn page_start, bool continues_record) {
    GetXLogBuffer(page_start, lock, logwrt_result);
    if (!continues_record) return;
    PutInRing(writer_, page_start + offsetof(WalPageHeader, continues_record),
              BytesOf(uint32_t{1}));
  };
  logwrt_result.inserted =
      CopyXLogRecordToWAL(writer_, space.from, header, payload, enter_page).end;
  lock.ForgetProgress();
  lock.Unlock(kExclusive);
  return space.from;
}

template <Platform P>
void ParallelWalInserter<P>::Flush(Lsn lsn, WalPositions& logwrt_result) {
  writer_.XLogFlush(
      lsn, logwrt_result,
      [&](Lsn requested) {
        return WaitXLogInsertionsToFinish(std::max(lsn, requested));
      },
      [&](Lsn complete) {
        // Without group commit we may have queued through a whole sync, and
        // would leave those behind us one each. This second wait is safe under
        // WALWriteLock only because every inserter is past `complete`.
        return group_commit_ ? complete : WaitXLogInsertionsToFinish(complete);
      });
}

template <Platform P>
void ParallelWalInserter<P>::WriteInBackground(Lsn target, bool sync,
                                               WalPositions& logwrt_result) {
  WaitXLogInsertionsToFinish(target);
  writer_.WriteUpTo(target, sync, logwrt_result);
  // So that inserters seldom need this lock.
  const Hold hold(mapping_lock_[0], kExclusive);
  while (writer_.EndOfPageReplacedBy(initialized_.get()) <=
         logwrt_result.written) {
    InitializeNextPage();
  }
}

template <Platform P>
Lsn ParallelWalInserter<P>::MoveRedoPointer() {
  for (size_t i = 0; i < lock_count_; ++i) {
    insertion_locks_[i].Lock(kExclusive);
    // The next lock's holder may be waiting for insertions, and so for this
    // lock.
    if (i + 1 < lock_count_) insertion_locks_[i].PublishProgress(~Lsn{0});
  }
  const Lsn redo = End();
  redo_.store(redo, std::memory_order_relaxed);
  for (size_t i = 0; i < lock_count_; ++i) {
    insertion_locks_[i].ForgetProgress();
    insertion_locks_[i].Unlock(kExclusive);
  }
  return redo;
}

template <Platform P>
Lsn ParallelWalInserter<P>::Redo() {
  return redo_.load(std::memory_order_relaxed);
}

template <Platform P>
Lsn ParallelWalInserter<P>::End() {
  const SpinHold spin(reservation_meter_, reservation_lock_);
  return reserved_.get();
}

template <Platform P>
uint64_t ParallelWalInserter<P>::Records() {
  const SpinHold spin(reservation_meter_, reservation_lock_);
  return records_.get();
}

template <Platform P>
typename ParallelWalInserter<P>::Space
ParallelWalInserter<P>::ReserveXLogInsertLocation(size_t payload_bytes) {
  const SpinHold spin(reservation_meter_, reservation_lock_);
  const Space space = {reserved_.get(), previous_record_.get()};
  const WalExtent extent = PlaceWalRecord(space.from, payload_bytes);
  reserved_.set(extent.end);
  previous_record_.set(extent.start);
  records_.set(records_.get() + 1);
  return space;
}

template <Platform P>
Lsn ParallelWalInserter<P>::WaitXLogInsertionsToFinish(Lsn lsn) {
  // The acquire pairs with the release below, and passes on the copied bytes.
  Lsn remembered =
      remembers_complete_ ? complete_.load(std::memory_order_acquire) : 0;
  if (lsn <= remembered) return remembered;

  // Whoever has reserved below this took its insertion lock before, so the
  // spinlock also keeps us from finding that lock free too soon.
  Lsn complete = End();
  this->CheckWithin(lsn, complete);
  for (size_t i = 0; i < lock_count_; ++i) {
    for (Lsn progress = 0; !insertion_locks_[i].WaitForProgress(progress);) {
      if (progress < lsn) continue;
      complete = std::min(complete, progress);
      break;
    }
  }
  while (remembers_complete_ && remembered < complete &&
         !complete_.compare_exchange_strong(remembered, complete,
                                            std::memory_order_acq_rel,
                                            std::memory_order_acquire)) {
  }
  return std::max(remembered, complete);
}

template <Platform P>
void ParallelWalInserter<P>::GetXLogBuffer(Lsn position,
                                           const InsertionLock& lock,
                                           WalPositions& logwrt_result) {
  // Pairs with the release in InitializeNextPage. The page then stays, as it
  // cannot be written whole before we have finished with it.
  if (SlotEnd(position).load(std::memory_order_acquire) ==
      PageStart(position) + kPageSize) {
    return;
  }
  lock.PublishProgress(position);
  mapping_lock_[0].Lock(kExclusive);
  while (initialized_.get() <= position) {
    const Lsn old_page_end = writer_.EndOfPageReplacedBy(initialized_.get());
    if (old_page_end > logwrt_result.written)
      writer_.RequestWrite(old_page_end, logwrt_result);
    if (old_page_end <= logwrt_result.written) {
      InitializeNextPage();
      continue;
    }
    mapping_lock_[0].Unlock(kExclusive);
    WaitXLogInsertionsToFinish(old_page_end);
    writer_.WriteUpTo(old_page_end, /*sync=*/false, logwrt_result);
    mapping_lock_[0].Lock(kExclusive);
  }
  mapping_lock_[0].Unlock(kExclusive);
}

template <Platform P>
void ParallelWalInserter<P>::InitializeNextPage() {
  const Lsn page_start = initialized_.get();
  InitializeWalPage(writer_, page_start, /*continues_record=*/false);
  SlotEnd(page_start).store(page_start + kPageSize, std::memory_order_release);
  initialized_.set(page_start + kPageSize);
}

template class ParallelWalInserter<ThisPlatform>;

}  // namespace lwsim::internal
