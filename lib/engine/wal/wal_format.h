// The layout of the log, with the sizes of July 2011.
//
// Each 8 kB page begins with a header, which is longer on the first page of a
// 16 MB segment. Records are 8-byte aligned. A record's header is never split;
// if its payload is, the next page has a continuation marker before the rest.

#ifndef LWSIM_LIB_ENGINE_WAL_WAL_FORMAT_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_FORMAT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/storage/page.h"
#include "lwsim/xid.h"

namespace lwsim::internal {

inline constexpr Lsn kWalStart = kWalSegmentSize;  // Where a new log begins.
inline constexpr size_t kMaxWalRecordBytes = size_t{1} << 20;
inline constexpr size_t kMaxPagesPerWalRecord = 3;
inline constexpr size_t kImageDescriptorBytes = 24;

struct WalPageHeader {
  static constexpr uint32_t kMagic = 0x4c575349;

  uint32_t magic;
  uint32_t continues_record;
  Lsn address;
};

// The bytes of the record that are still to come.
using WalContinuation = uint32_t;

struct WalRecordHeader {
  uint32_t crc;  // Of the payload, then of the rest of this header.
  Xid xid;
  Lsn previous;  // The start of the record before.
  uint32_t payload_bytes;
  uint8_t kind;
  uint8_t images;
  std::array<uint8_t, 10> unused;
};

static_assert(sizeof(WalPageHeader) == 16);
static_assert(sizeof(WalRecordHeader) == 32);

constexpr Lsn PageStart(Lsn lsn) { return lsn - lsn % kPageSize; }

// 0 at a page boundary: the page that ends there is full.
constexpr size_t RoomInPage(Lsn lsn) {
  return (kPageSize - lsn % kPageSize) % kPageSize;
}

constexpr size_t WalPageHeaderBytes(Lsn page_start) {
  return sizeof(WalPageHeader) * (page_start % kWalSegmentSize == 0 ? 2 : 1);
}

struct WalExtent {
  Lsn start;  // Of the record's header.
  Lsn end;
};

// Where a record goes in a log that ends at `position`.
constexpr WalExtent PlaceWalRecord(Lsn position, size_t payload_bytes) {
  if (RoomInPage(position) < sizeof(WalRecordHeader)) {
    position += RoomInPage(position);
    position += WalPageHeaderBytes(position);
  }
  const Lsn start = position;
  position += sizeof(WalRecordHeader);
  while (payload_bytes > RoomInPage(position)) {
    payload_bytes -= RoomInPage(position);
    position += RoomInPage(position);
    position += WalPageHeaderBytes(position) + sizeof(WalContinuation);
  }
  return {start, AlignTo8(position + payload_bytes)};
}

template <class T>
std::span<const std::byte> BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

uint32_t ExtendCrc(uint32_t crc, std::span<const std::byte> bytes);

inline uint32_t FinishCrc(uint32_t payload_crc, const WalRecordHeader& header) {
  return ExtendCrc(payload_crc, BytesOf(header).subspan(sizeof(header.crc)));
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_FORMAT_H_
