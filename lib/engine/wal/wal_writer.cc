#include "engine/wal/wal_writer.h"

#include <algorithm>

#include "platform/instantiate.h"
#include "stats/client_clock.h"

namespace lwsim::internal {

template <Platform P>
WalWriter<P>::WalWriter(const WalParts<P>& parts)
    : ring_(static_cast<size_t>(parts.settings.wal_buffers), "WAL buffers"),
      device_(Device<P>::Share(parts.device)),
      write_lock_(
          kWalWriteLock, parts.locks,
          parts.settings.group_commit ? LockWaits::kRelease : LockWaits::kNone),
      group_commit_(parts.settings.group_commit),
      wake_at_flush_after_(parts.settings.wal_writer_wakeup ==
                           WalWriterWakeup::kFlushAfter),
      flush_after_(static_cast<Lsn>(parts.settings.wal_writer_flush_after)),
      writer_delay_(parts.settings.wal_writer_delay),
      wake_writer_(parts.wake_writer),
      segments_(parts.segments),
      active_transactions_(parts.settings.fsync &&
                                   parts.settings.commit_delay > 0
                               ? parts.active_transactions
                               : nullptr),
      commit_delay_(parts.settings.commit_delay),
      commit_siblings_(parts.settings.commit_siblings),
      atomic_(parts.settings.wal_atomic_positions
                  ? std::make_unique<AtomicPositions>()
                  : nullptr),
      info_meter_(kWalInfoSpinlock, parts.locks),
      reader_(parts.on_written) {
  ring_.Prefault(ring_.size());
  P::Label(&info_lock_, kCacheLine, "WAL info");
  if (atomic_ != nullptr) {
    P::Label(atomic_.get(), sizeof(*atomic_), "WAL written position");
  }
}

template <Platform P>
void WalWriter<P>::RequestWrite(Lsn lsn, WalPositions& logwrt_result) {
  {
    const SpinHold spin(info_meter_, info_lock_);
    write_request_.set(std::max(write_request_.get(), lsn));
    if (atomic_ == nullptr) return RefreshXLogWriteResult(logwrt_result);
  }
  RefreshXLogWriteResult(logwrt_result);
}

template <Platform P>
void WalWriter<P>::WriteUpTo(Lsn target, bool sync,
                             WalPositions& logwrt_result) {
  const Hold hold(write_lock_[0], kExclusive);
  XLogWrite(target, sync, logwrt_result);
}

template <Platform P>
void WalWriter<P>::FlushLater(Lsn lsn, WalPositions& logwrt_result) {
  Lsn latest = 0;
  {
    const SpinHold spin(info_meter_, info_lock_);
    latest = async_commit_.get();
    async_commit_.set(std::max(latest, lsn));
    if (!wake_writer_) return;
    if (atomic_ == nullptr) RefreshXLogWriteResult(logwrt_result);
  }
  // A later commit has already decided.
  if (wake_at_flush_after_ && lsn <= latest) return;
  if (atomic_ != nullptr) RefreshXLogWriteResult(logwrt_result);
  if (wake_at_flush_after_ ? IsWorthFlushing(lsn, logwrt_result)
                           : PageStart(lsn) > logwrt_result.flushed) {
    wake_writer_();
  }
}

template <Platform P>
bool WalWriter<P>::IsFlushed(Lsn lsn, WalPositions& logwrt_result) {
  if (lsn <= logwrt_result.flushed) return true;
  atomic_ != nullptr ? RefreshXLogWriteResult(logwrt_result)
                     : void(ReadLogwrtRqst(logwrt_result));
  return lsn <= logwrt_result.flushed;
}

template <Platform P>
std::optional<typename WalWriter<P>::Round> WalWriter<P>::PlanRound(
    WalPositions& logwrt_result,
    std::optional<std::chrono::nanoseconds>& last_flush) {
  const Requests requests = ReadLogwrtRqst(logwrt_result);
  // Whole pages first: a partial one would have to be written again. Such a
  // round stops where the ring wraps, to keep to one write.
  const Lsn ring_end = logwrt_result.written -
                       logwrt_result.written % ring_.size() + ring_.size();
  Lsn wanted = PageStart(requests.write);
  Lsn target = std::min(wanted, ring_end);
  if (target <= logwrt_result.flushed) wanted = target = requests.async_commit;
  if (target <= logwrt_result.flushed) return std::nullopt;
  if (flush_after_ == 0) return Round{.target = target, .sync = true};

  const std::chrono::nanoseconds now = P::Now();
  const bool sync = !last_flush.has_value() ||
                    now - *last_flush >= writer_delay_ ||
                    IsWorthFlushing(wanted, logwrt_result);
  if (sync) last_flush = now;
  return Round{.target = target, .sync = sync};
}

template <Platform P>
absl::StatusOr<uint64_t> WalWriter<P>::RecordsReadBack() {
  const Hold hold(write_lock_[0], kExclusive);
  if (!reader_.status().ok()) return reader_.status();
  return reader_.records();
}

template <Platform P>
typename WalWriter<P>::Requests WalWriter<P>::ReadLogwrtRqst(
    WalPositions& logwrt_result) {
  if (atomic_ != nullptr) RefreshXLogWriteResult(logwrt_result);
  const SpinHold spin(info_meter_, info_lock_);
  if (atomic_ == nullptr) RefreshXLogWriteResult(logwrt_result);
  return {write_request_.get(), async_commit_.get()};
}

template <Platform P>
bool WalWriter<P>::IsWorthFlushing(Lsn lsn,
                                   const WalPositions& logwrt_result) const {
  return lsn > logwrt_result.flushed &&
         PageStart(lsn) - PageStart(logwrt_result.flushed) >= flush_after_;
}

template <Platform P>
bool WalWriter<P>::LockToFlush() {
  if (group_commit_) return write_lock_[0].AcquireOrWait();
  write_lock_[0].Lock(kExclusive);
  return true;
}

template <Platform P>
bool WalWriter<P>::DelayCommit() const {
  constexpr std::chrono::microseconds kTimerSlack(50);  // Linux's default.
  // MinimumActiveBackends. The count includes this one.
  if (active_transactions_ == nullptr ||
      *active_transactions_ <= commit_siblings_) {
    return false;
  }
  InState<P>(WaitEvent::kCommitDelay,
             [&] { P::Sleep(commit_delay_ + kTimerSlack); });
  return true;
}

template <Platform P>
void WalWriter<P>::RefreshXLogWriteResult(WalPositions& logwrt_result) const {
  if (atomic_ == nullptr) {
    logwrt_result.written = written_.get();
    logwrt_result.flushed = flushed_.get();
    return;
  }
  // Both pair with Publish, in the opposite order, so that flushed <= written.
  // The second also keeps a page's reuse behind the writer's reading of it.
  logwrt_result.flushed = atomic_->flushed.load(std::memory_order_acquire);
  logwrt_result.written = atomic_->written.load(std::memory_order_acquire);
}

template <Platform P>
Lsn WalWriter<P>::Flushed() const {
  return atomic_ != nullptr ? atomic_->flushed.load(std::memory_order_relaxed)
                            : flushed_.get();
}

template <Platform P>
void WalWriter<P>::XLogWrite(Lsn target, bool sync,
                             WalPositions& logwrt_result) {
  RefreshXLogWriteResult(logwrt_result);
  const auto sync_written = [&] {
    const WaitEventScope<P> syncing(WaitEvent::kWalSync);
    if (device_ != nullptr)
      device_->Sync(logwrt_result.written - logwrt_result.flushed);
    logwrt_result.flushed = logwrt_result.written;
  };
  while (logwrt_result.written < target) {
    if (logwrt_result.written % kWalSegmentSize == 0 && segments_ != nullptr &&
        segments_->MustCreateNext()) {
      CreateSegment();
    }
    const Lsn end =
        std::min(target, PageStart(logwrt_result.written) + kPageSize);
    const std::span<const std::byte> bytes(At(logwrt_result.written),
                                           end - logwrt_result.written);
    P::NoteRead(bytes.data(), bytes.size());
    reader_.Read(logwrt_result.written, bytes);
    if (device_ != nullptr)
      InState<P>(WaitEvent::kWalWrite, [&] { device_->Copy(kPageSize); });
    logwrt_result.written = end;
    if (end % kWalSegmentSize == 0) sync_written();  // Its file is finished.
  }
  if (sync && logwrt_result.flushed < target) sync_written();
  Publish(logwrt_result);
}

template <Platform P>
void WalWriter<P>::CreateSegment() {
  InState<P>(WaitEvent::kWalInitWrite, [&] { device_->Copy(kWalSegmentSize); });
  InState<P>(WaitEvent::kWalInitSync, [&] { device_->Sync(kWalSegmentSize); });
}

template <Platform P>
void WalWriter<P>::Publish(const WalPositions& logwrt_result) {
  if (atomic_ != nullptr) {
    atomic_->written.store(logwrt_result.written, std::memory_order_release);
    atomic_->flushed.store(logwrt_result.flushed, std::memory_order_release);
  }
  const SpinHold spin(info_meter_, info_lock_);
  if (atomic_ == nullptr) {
    written_.set(logwrt_result.written);
    flushed_.set(logwrt_result.flushed);
  }
  write_request_.set(std::max(write_request_.get(), logwrt_result.written));
}

template class WalWriter<ThisPlatform>;

}  // namespace lwsim::internal
