// Insertion into the log, as in July 2011: all the copying under one lock.
//
// A page's first change after a checkpoint begins must log the whole page. To
// keep the CRC out of the lock, an inserter decides that beforehand, from its
// private copy of the redo pointer. A checkpoint can begin in between, and the
// record would then lack an image that recovery needs. So the inserter checks
// the redo pointer again under the lock, and starts over if it chose wrongly.

#include "lwsim/wal_buffer.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "engine/wal_format.h"
#include "engine/wal_writer.h"
#include "platform/instantiate.h"
#include "platform/status_macros.h"
#include "platform/text.h"

namespace lwsim {
namespace internal {
namespace {

// A record's payload as a list of pieces, given a choice of images.
class Payload {
 public:
  // Pages with an LSN below `image_below` get an image.
  Payload(const WalRecord& record, Lsn image_below) {
    static constexpr std::array<std::byte, kImageDescriptorBytes> kDescriptor{};
    Add(record.data);
    for (const WalPageChange& page : record.pages) {
      if (page.page_lsn < image_below) {
        ++images_;
        Add(kDescriptor);
        Add(page.image);
      } else {
        oldest_without_image_ = std::min(oldest_without_image_, page.page_lsn);
        Add(page.change);
      }
    }
  }

  bool LacksImageBelow(Lsn lsn) const { return oldest_without_image_ < lsn; }
  std::span<const std::span<const std::byte>> pieces() const {
    return {pieces_.data(), piece_count_};
  }
  size_t size() const { return size_; }
  uint8_t images() const { return images_; }
  uint32_t crc() const { return crc_; }

 private:
  void Add(std::span<const std::byte> piece) {
    pieces_[piece_count_++] = piece;
    size_ += piece.size();
    crc_ = ExtendCrc(crc_, piece);
  }

  std::array<std::span<const std::byte>, 1 + 2 * kMaxPagesPerWalRecord> pieces_;
  size_t piece_count_ = 0;
  size_t size_ = 0;
  uint32_t crc_ = 0;
  uint8_t images_ = 0;
  Lsn oldest_without_image_ = ~Lsn{0};
};

// Appends to the ring from `position`. Requires WALInsertLock.
template <Platform P>
class Appender {
 public:
  Appender(WalWriter<P>& writer, WalPositions& known, Lsn position)
      : writer_(writer), known_(known), position_(position) {}

  // Returns where the record starts.
  Lsn Append(const WalRecordHeader& header, const Payload& payload) {
    if (RoomInPage(position_) < sizeof(header)) StartPage(0);
    const Lsn start = position_;
    Put(BytesOf(header));
    size_t missing = payload.size();
    for (std::span<const std::byte> piece : payload.pieces()) {
      while (!piece.empty()) {
        if (RoomInPage(position_) == 0) {
          StartPage(static_cast<WalContinuation>(missing));
        }
        const size_t size = std::min(piece.size(), RoomInPage(position_));
        Put(piece.first(size));
        piece = piece.subspan(size);
        missing -= size;
      }
    }
    position_ = AlignTo8(position_);
    return start;
  }

  Lsn position() const { return position_; }

 private:
  void StartPage(WalContinuation missing) {
    const Lsn page_start = position_ + RoomInPage(position_);
    writer_.MakeRoomFor(page_start, known_);
    P::NoteWrite(writer_.At(page_start), kPageSize);
    std::memset(writer_.At(page_start), 0, kPageSize);
    position_ = page_start;
    Put(BytesOf(WalPageHeader{.magic = WalPageHeader::kMagic,
                              .continues_record = missing != 0 ? 1U : 0U,
                              .address = page_start}));
    position_ = page_start + WalPageHeaderBytes(page_start);
    if (missing != 0) Put(BytesOf(missing));
  }

  void Put(std::span<const std::byte> bytes) {
    P::NoteWrite(writer_.At(position_), bytes.size());
    std::memcpy(writer_.At(position_), bytes.data(), bytes.size());
    position_ += bytes.size();
  }

  WalWriter<P>& writer_;
  WalPositions& known_;
  Lsn position_;
};

}  // namespace
}  // namespace internal

using internal::Hold;
using internal::kExclusive;
using internal::kWalStart;

template <Platform P>
struct WalBuffer<P>::State : internal::InPlatformMemory<P> {
  explicit State(const WalBufferOptions<P>& options)
      : full_page_writes(options.full_page_writes),
        insert_lock(internal::kWalInsertLock, options.insert_lock,
                    options.stats),
        writer(options) {
    P::Label(&inserted, internal::kCacheLine, "WAL insert position");
  }

  Lsn ImageBelow(Lsn redo_pointer) const {
    return full_page_writes ? redo_pointer + 1 : 0;
  }

  // Stops the run if `lsn` is beyond the log. Afterwards known.inserted is the
  // end of a record, at or past `lsn`.
  void CheckInserted(Lsn lsn, WalPositions& known) const {
    if (lsn > known.inserted) {
      // Pairs with the release in Insert.
      known.inserted = inserted.load(std::memory_order_acquire);
    }
    if (lsn > known.inserted) {
      P::Fail(absl::StrCat("cannot flush WAL to ", lsn, ": it ends at ",
                           known.inserted));
    }
  }

  const bool full_page_writes;
  const internal::LockArray<P> insert_lock;
  internal::WalWriter<P> writer;

  // Changed under WALInsertLock. The atomics are also read without it.
  alignas(internal::kCacheLine) Atomic<P, Lsn> inserted{kWalStart};
  Atomic<P, Lsn> redo{kWalStart};
  Plain<P, Lsn> previous_record;
  Plain<P, uint64_t> records;
};

template <Platform P>
absl::StatusOr<std::unique_ptr<WalBuffer<P>>> WalBuffer<P>::Create(
    const WalBufferOptions<P>& options) {
  LWSIM_RETURN_IF_ERROR(
      internal::CheckRange("pages", options.pages, 4, 1 << 18));
  return std::unique_ptr<WalBuffer>(new WalBuffer(options));
}

template <Platform P>
WalBuffer<P>::WalBuffer(const WalBufferOptions<P>& options)
    : state_(std::make_unique<State>(options)) {}

template <Platform P>
WalBuffer<P>::~WalBuffer() = default;

template <Platform P>
WalPositions WalBuffer<P>::Positions() {
  WalPositions positions;
  state_->writer.IsFlushed(~Lsn{0}, positions);  // Refreshes them.
  positions.redo = state_->redo.load(std::memory_order_relaxed);
  // A record longer than the ring is partly written before it is complete.
  positions.inserted = std::max(
      positions.written, state_->inserted.load(std::memory_order_acquire));
  return positions;
}

template <Platform P>
absl::StatusOr<uint64_t> WalBuffer<P>::Verify() {
  Connect().Flush(state_->inserted.load(std::memory_order_acquire));
  absl::StatusOr<uint64_t> read = state_->writer.RecordsReadBack();
  const Hold hold(state_->insert_lock[0], kExclusive);
  if (read.ok() && *read != state_->records.get()) {
    return absl::DataLossError(absl::StrCat(state_->records.get(),
                                            " records were inserted, but ",
                                            *read, " read back"));
  }
  return read;
}

template <Platform P>
absl::StatusOr<Lsn> WalBuffer<P>::Backend::Insert(const WalRecord& record) {
  if (record.pages.size() > internal::kMaxPagesPerWalRecord) {
    return absl::InvalidArgumentError(absl::StrCat(
        "a WAL record may change 3 pages, not ", record.pages.size()));
  }
  if (known_.redo == 0)
    known_.redo = state_->redo.load(std::memory_order_relaxed);
  for (;;) {
    const internal::Payload payload(record, state_->ImageBelow(known_.redo));
    if (payload.size() > internal::kMaxWalRecordBytes) {
      return absl::InvalidArgumentError(absl::StrCat(
          "a WAL record may have 1 MB, not ", payload.size(), " bytes"));
    }

    Lsn before = 0;
    {
      const Hold hold(state_->insert_lock[0], kExclusive);
      known_.redo = state_->redo.load(std::memory_order_relaxed);
      if (payload.LacksImageBelow(state_->ImageBelow(known_.redo))) continue;

      internal::WalRecordHeader header = {
          .crc = 0,
          .xid = record.xid,
          .previous = state_->previous_record.get(),
          .payload_bytes = static_cast<uint32_t>(payload.size()),
          .kind = record.kind,
          .images = payload.images(),
          .unused = {}};
      header.crc = internal::FinishCrc(payload.crc(), header);
      before = state_->inserted.load(std::memory_order_relaxed);
      internal::Appender<P> appender(state_->writer, known_, before);
      state_->previous_record.set(appender.Append(header, payload));
      state_->records.set(state_->records.get() + 1);
      known_.inserted = appender.position();
      // Publishes the bytes to a flusher; pairs with CheckInserted.
      state_->inserted.store(known_.inserted, std::memory_order_release);
    }
    if (internal::PageStart(known_.inserted) > before) {
      state_->writer.RequestWrite(internal::PageStart(known_.inserted), known_);
    }
    return known_.inserted;
  }
}

template <Platform P>
void WalBuffer<P>::Backend::Flush(Lsn lsn) {
  if (lsn <= known_.flushed) return;
  state_->CheckInserted(lsn, known_);
  state_->writer.Flush(lsn, known_, [&] {
    // Waiting for WALInsertLock here would invert the lock order.
    const auto insert_lock = state_->insert_lock[0];
    if (!insert_lock.TryLock(kExclusive)) return known_.inserted;
    const Lsn inserted = state_->inserted.load(std::memory_order_relaxed);
    insert_lock.Unlock(kExclusive);
    return inserted;
  });
}

template <Platform P>
void WalBuffer<P>::Backend::FlushLater(Lsn lsn) {
  state_->CheckInserted(lsn, known_);
  state_->writer.FlushLater(known_.inserted);
}

template <Platform P>
bool WalBuffer<P>::Backend::IsFlushed(Lsn lsn) {
  return state_->writer.IsFlushed(lsn, known_);
}

template <Platform P>
void WalBuffer<P>::Backend::FlushInBackground() {
  state_->writer.FlushInBackground(known_);
}

template <Platform P>
Lsn WalBuffer<P>::Backend::MoveRedoPointer() {
  const Hold hold(state_->insert_lock[0], kExclusive);
  known_.redo = state_->inserted.load(std::memory_order_relaxed);
  state_->redo.store(known_.redo, std::memory_order_relaxed);
  return known_.redo;
}

template class WalBuffer<internal::ThisPlatform>;

}  // namespace lwsim
