// XLogInsert, as far as it is the same under either protocol.
//
// A page's first change after a checkpoint begins must log the whole page. To
// keep the CRC out of the lock, an inserter decides that beforehand, from its
// private copy of the redo pointer, RedoRecPtr. A checkpoint can begin in
// between, and the record would then lack an image that recovery needs. So the
// inserter checks the redo pointer again under the lock, and starts over if it
// chose wrongly.

#include "lwsim/wal_buffer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/exceptions.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "engine/storage/deferred_exceptions.h"
#include "engine/wal/wal_copy.h"
#include "engine/wal/wal_format.h"
#include "engine/wal/wal_parallel_insert.h"
#include "engine/wal/wal_single_insert.h"
#include "platform/instantiate.h"

namespace lwsim {
namespace internal {

template <Platform P>
Settings SettingsOf(const WalBufferOptions<P>& options) {
  return {.wal_buffers = options.pages * kPageBytes,
          .wal_writer_delay = options.writer_delay,
          .full_page_writes = options.full_page_writes,
          .wal_insert = options.parallel_insert ? WalInsertion::kParallel
                                                : WalInsertion::kSingle,
          .wal_insert_locks = options.insert_locks,
          .group_commit = options.group_commit,
          .wal_writer_wakeup = options.wake_at_flush_after
                                   ? WalWriterWakeup::kFlushAfter
                                   : WalWriterWakeup::kPage,
          .wal_writer_flush_after = options.writer_flush_after,
          .wal_atomic_positions = options.atomic_positions};
}

// The server's time to put a record together and compute its CRC, before it
// takes an insertion lock. See docs/machines.md, "Measured on a real server".
inline int64_t AssemblyNs(size_t bytes, bool has_crc32c) {
  const auto size = static_cast<int64_t>(bytes);
  return has_crc32c ? 235 + size / 7 : 235 + size * 2;
}

}  // namespace internal

template <Platform P>
struct alignas(internal::kCacheLine) WalBuffer<P>::State {
  using Deferred = internal::DeferredExceptions<P>;

  explicit State(const internal::WalParts<P>& parts)
      : inserter(MakeInserter(parts)),
        writer(inserter->writer()),
        has_crc32c(parts.settings.wal_crc32c) {}

  std::unique_ptr<internal::WalInserter<P>> MakeInserter(
      internal::WalParts<P> parts) {
    parts.on_written = Deferred::Around(&deferred, parts.on_written);
    if (parts.settings.wal_insert == internal::WalInsertion::kParallel) {
      return std::make_unique<internal::ParallelWalInserter<P>>(parts);
    }
    return std::make_unique<internal::SingleWalInserter<P>>(parts);
  }

  Deferred deferred;
  const std::unique_ptr<internal::WalInserter<P>> inserter;
  internal::WalWriter<P>& writer;
  const bool has_crc32c;
};

template <Platform P>
absl::StatusOr<std::unique_ptr<WalBuffer<P>>> WalBuffer<P>::Create(
    const WalBufferOptions<P>& options) {
  LWSIM_RETURN_IF_ERROR(
      internal::CheckRange("pages", options.pages, 4, 1 << 18));
  LWSIM_RETURN_IF_ERROR(
      internal::CheckRange("insert_locks", options.insert_locks, 1, 128));
  if (options.writer_flush_after < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("writer_flush_after must not be negative, but is ",
                     options.writer_flush_after));
  }
  if (options.writer_delay.count() < 0) {
    return absl::InvalidArgumentError(
        absl::StrCat("writer_delay must not be negative, but is ",
                     options.writer_delay.count(), " ns"));
  }
  return internal::UnlessOutOfMemory(
      [&]() -> absl::StatusOr<std::unique_ptr<WalBuffer>> {
        internal::LockChoices locks;
        locks.Choose(internal::kWalInsertLock, options.insert_lock)
            .Choose(internal::kWalWriteLock, options.write_lock)
            .Choose(internal::kWalBufMappingLock, options.mapping_lock)
            .CountIn(options.stats);
        return std::unique_ptr<WalBuffer>(
            new WalBuffer({internal::SettingsOf(options), locks, options.device,
                           options.on_written, options.wake_writer}));
      });
}

template <Platform P>
WalBuffer<P>::WalBuffer(const internal::WalParts<P>& parts)
    : state_("WalBuffer", std::make_unique<State>(parts)) {}

template <Platform P>
WalBuffer<P>::~WalBuffer() = default;

template <Platform P>
WalPositions WalBuffer<P>::Positions() {
  WalPositions positions;
  state_->writer.IsFlushed(~Lsn{0}, positions);  // Refreshes them.
  positions.redo = state_->inserter->Redo();
  // A record longer than the ring is partly written before it is complete.
  positions.inserted = std::max(positions.written, state_->inserter->End());
  return positions;
}

template <Platform P>
absl::StatusOr<uint64_t> WalBuffer<P>::Verify() {
  Connect().Flush(state_->inserter->End());
  absl::StatusOr<uint64_t> read = state_->writer.RecordsReadBack();
  const uint64_t inserted = state_->inserter->Records();
  if (read.ok() && *read != inserted) {
    return absl::DataLossError(absl::StrCat(
        inserted, " records were inserted, but ", *read, " read back"));
  }
  return read;
}

// XLogInsert.
template <Platform P>
absl::StatusOr<Lsn> WalBuffer<P>::Backend::Insert(const WalRecord& record) {
  if (record.pages.size() > internal::kMaxPagesPerWalRecord) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a WAL record may change 3 pages, not ", record.pages.size()));
  }
  const State& state = *state_;
  internal::WalInserter<P>& inserter = *state.inserter;
  if (logwrt_result_.redo == 0) logwrt_result_.redo = inserter.Redo();
  for (;;) {
    const internal::WalPayload payload(
        record, inserter.ImageBelow(logwrt_result_.redo));
    if (payload.size() > internal::kMaxWalRecordBytes) {
      return absl::InvalidArgumentError(absl::StrCat(
          "a WAL record may have 1 MB, not ", payload.size(), " bytes"));
    }
    P::Compute(internal::AssemblyNs(payload.size(), state.has_crc32c));
    const std::optional<Lsn> before =
        inserter.Insert(record, payload, insert_lock_, logwrt_result_);
    if (!before.has_value()) continue;
    if (internal::PageStart(logwrt_result_.inserted) > *before) {
      state.writer.RequestWrite(internal::PageStart(logwrt_result_.inserted),
                                logwrt_result_);
    }
    state.deferred.Rethrow();
    return logwrt_result_.inserted;
  }
}

// XLogFlush.
template <Platform P>
void WalBuffer<P>::Backend::Flush(Lsn lsn) {
  if (lsn <= logwrt_result_.flushed) return;
  state_->inserter->Flush(lsn, logwrt_result_);
  state_->deferred.Rethrow();
}

template <Platform P>
void WalBuffer<P>::Backend::FlushLater(Lsn lsn) {
  state_->inserter->CheckInserted(lsn, logwrt_result_);
  state_->writer.FlushLater(logwrt_result_.inserted, logwrt_result_);
}

template <Platform P>
bool WalBuffer<P>::Backend::IsFlushed(Lsn lsn) {
  return state_->writer.IsFlushed(lsn, logwrt_result_);
}

// XLogBackgroundFlush.
template <Platform P>
void WalBuffer<P>::Backend::FlushInBackground() {
  const auto round =
      state_->writer.PlanRound(logwrt_result_, last_background_flush_);
  if (!round.has_value()) return;
  state_->inserter->WriteInBackground(round->target, round->sync,
                                      logwrt_result_);
  state_->deferred.Rethrow();
}

// The start of CreateCheckPoint.
template <Platform P>
Lsn WalBuffer<P>::Backend::MoveRedoPointer() {
  return logwrt_result_.redo = state_->inserter->MoveRedoPointer();
}

template class WalBuffer<internal::ThisPlatform>;

}  // namespace lwsim
