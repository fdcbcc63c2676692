// How a record's bytes get into the ring, whichever protocol found it room.

#ifndef LWSIM_LIB_ENGINE_WAL_WAL_COPY_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_COPY_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "engine/wal/wal_format.h"
#include "engine/wal/wal_writer.h"
#include "lwsim/wal_buffer.h"

namespace lwsim::internal {

// XLogRecordAssemble: a record's payload as a list of pieces, with their CRC.
class WalPayload {
 public:
  // Pages with an LSN below `image_below` get an image.
  WalPayload(const WalRecord& record, Lsn image_below) {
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

  WalRecordHeader Header(const WalRecord& record, Lsn previous) const {
    WalRecordHeader header = {.crc = 0,
                              .xid = record.xid,
                              .previous = previous,
                              .payload_bytes = static_cast<uint32_t>(size_),
                              .kind = record.kind,
                              .images = images_,
                              .unused = {}};
    header.crc = FinishCrc(crc_, header);
    return header;
  }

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

// The bytes must be within one page.
template <Platform P>
void PutInRing(const WalWriter<P>& ring, Lsn position,
               std::span<const std::byte> bytes) {
  P::NoteWrite(ring.At(position), bytes.size());
  std::memcpy(ring.At(position), bytes.data(), bytes.size());
}

template <Platform P>
void InitializeWalPage(const WalWriter<P>& ring, Lsn page_start,
                       bool continues_record) {
  P::NoteWrite(ring.At(page_start), kPageSize);
  std::memset(ring.At(page_start), 0, kPageSize);
  PutInRing(
      ring, page_start,
      BytesOf(WalPageHeader{.magic = WalPageHeader::kMagic,
                            .continues_record = continues_record ? 1U : 0U,
                            .address = page_start}));
}

// Copies a record to the log that ends at `position`, and so to
// PlaceWalRecord(position, payload.size()). It leaves each page that it enters
// to enter_page(page_start, continues_record), which must see to its header.
template <Platform P, class EnterPage>
WalExtent CopyXLogRecordToWAL(const WalWriter<P>& ring, Lsn position,
                              const WalRecordHeader& header,
                              const WalPayload& payload, EnterPage enter_page) {
  const auto put = [&](std::span<const std::byte> bytes) {
    PutInRing(ring, position, bytes);
    position += bytes.size();
  };
  const auto turn_page = [&](WalContinuation missing) {
    position += RoomInPage(position);
    enter_page(position, missing != 0);
    position += WalPageHeaderBytes(position);
    if (missing != 0) put(BytesOf(missing));
  };

  if (RoomInPage(position) < sizeof(header)) turn_page(0);
  const Lsn start = position;
  put(BytesOf(header));
  size_t missing = payload.size();
  for (std::span<const std::byte> piece : payload.pieces()) {
    while (!piece.empty()) {
      if (RoomInPage(position) == 0) {
        turn_page(static_cast<WalContinuation>(missing));
      }
      const size_t size = std::min(piece.size(), RoomInPage(position));
      put(piece.first(size));
      piece = piece.subspan(size);
      missing -= size;
    }
  }
  return {start, AlignTo8(position)};
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_COPY_H_
