#include "engine/wal_writer.h"

#include <algorithm>
#include <mutex>

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
WalWriter<P>::WalWriter(const WalBufferOptions<P>& options)
    : ring_(static_cast<size_t>(options.pages) * kPageSize, "WAL buffers"),
      device_(options.device),
      write_lock_(kWalWriteLock, options.write_lock, options.stats),
      reader_(options.on_written) {
  ring_.Prefault(ring_.size());
  P::Label(&info_lock_, kCacheLine, "WAL info");
}

template <Platform P>
void WalWriter<P>::MakeRoomFor(Lsn page_start, WalPositions& known) {
  if (page_start < kWalStart + ring_.size()) return;
  const Lsn old_page_end = page_start + kPageSize - ring_.size();
  if (old_page_end <= known.written) return;
  RequestWrite(page_start, known);
  if (old_page_end <= known.written) return;
  // The caller keeps WALInsertLock, so every inserter now waits, perhaps for
  // somebody's sync.
  const Hold hold(write_lock_[0], kExclusive);
  Write(old_page_end, /*sync=*/false, known);
}

template <Platform P>
void WalWriter<P>::RequestWrite(Lsn lsn, WalPositions& known) {
  const std::lock_guard guard(info_lock_);
  write_request_.set(std::max(write_request_.get(), lsn));
  Learn(known);
}

template <Platform P>
void WalWriter<P>::FlushLater(Lsn lsn) {
  const std::lock_guard guard(info_lock_);
  async_commit_.set(std::max(async_commit_.get(), lsn));
}

template <Platform P>
bool WalWriter<P>::IsFlushed(Lsn lsn, WalPositions& known) {
  if (lsn > known.flushed) Refresh(known);
  return lsn <= known.flushed;
}

template <Platform P>
void WalWriter<P>::FlushInBackground(WalPositions& known) {
  const Requests requests = Refresh(known);
  // Whole pages first: a partial one would have to be written again. Such a
  // round stops where the ring wraps, to keep to one write.
  const Lsn ring_end =
      known.written - known.written % ring_.size() + ring_.size();
  Lsn target = std::min(PageStart(requests.write), ring_end);
  if (target <= known.flushed) target = requests.async_commit;
  if (target <= known.flushed) return;
  const Hold hold(write_lock_[0], kExclusive);
  Write(target, /*sync=*/true, known);
}

template <Platform P>
absl::StatusOr<uint64_t> WalWriter<P>::RecordsReadBack() {
  const Hold hold(write_lock_[0], kExclusive);
  if (!reader_.status().ok()) return reader_.status();
  return reader_.records();
}

template <Platform P>
typename WalWriter<P>::Requests WalWriter<P>::Refresh(WalPositions& known) {
  const std::lock_guard guard(info_lock_);
  Learn(known);
  return {write_request_.get(), async_commit_.get()};
}

template <Platform P>
void WalWriter<P>::Learn(WalPositions& known) const {
  known.written = written_.get();
  known.flushed = flushed_.get();
}

template <Platform P>
void WalWriter<P>::Write(Lsn target, bool sync, WalPositions& known) {
  Learn(known);
  const auto sync_written = [&] {
    if (device_ != nullptr) device_->Sync(known.written - known.flushed);
    known.flushed = known.written;
  };
  while (known.written < target) {
    const Lsn end = std::min(target, PageStart(known.written) + kPageSize);
    const std::span<const std::byte> bytes(At(known.written),
                                           end - known.written);
    P::NoteRead(bytes.data(), bytes.size());
    reader_.Read(known.written, bytes);
    if (device_ != nullptr) device_->Copy(kPageSize);
    known.written = end;
    if (end % kWalSegmentSize == 0) sync_written();  // Its file is finished.
  }
  if (sync && known.flushed < target) sync_written();

  const std::lock_guard guard(info_lock_);
  written_.set(known.written);
  flushed_.set(known.flushed);
  write_request_.set(std::max(write_request_.get(), known.written));
}

template class WalWriter<ThisPlatform>;

}  // namespace lwsim::internal
