// The kinds of record that the server logs, with the sizes of July 2011. Their
// contents are filler: only the size of a record has any effect on a lock.

#ifndef LWSIM_LIB_ENGINE_WAL_WAL_RECORDS_H_
#define LWSIM_LIB_ENGINE_WAL_WAL_RECORDS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/storage/page.h"
#include "lwsim/internal/random.h"
#include "lwsim/wal_buffer.h"

namespace lwsim::internal {

struct RecordType {
  uint8_t kind;
  size_t fixed_bytes;  // After the header, and before any page's part.
};

inline constexpr RecordType kCommitRecord{1, 12};
inline constexpr RecordType kAbortRecord{2, 16};
inline constexpr RecordType kInsertRecord{3, 21};
inline constexpr RecordType kUpdateRecord{4, 28};
inline constexpr RecordType kRowLockRecord{5, 26};
inline constexpr RecordType kPruneRecord{6, 22};
inline constexpr RecordType kIndexInsertRecord{7, 18};
inline constexpr RecordType kClogPageRecord{8, 4};
inline constexpr RecordType kCheckpointRecord{9, 56};
inline constexpr RecordType kDeleteRecord{10, 21};
inline constexpr RecordType kConfirmRecord{11, 20};
inline constexpr RecordType kIndexSplitRecord{12, 28};
inline constexpr RecordType kIndexCleanRecord{13, 16};
inline constexpr RecordType kSequenceRecord{14, 67};
inline constexpr RecordType kMultiXactRecord{15, 12};
inline constexpr RecordType kAssignmentRecord{16, 8};
inline constexpr RecordType kMessageRecord{17, 26};
inline constexpr RecordType kVisibleRecord{18, 20};
inline constexpr RecordType kCommitTsPageRecord{19, 4};

// With a list of XIDs or the like. At most a page of it is logged.
constexpr RecordType With(RecordType type, size_t bytes) {
  return {type.kind, std::min(type.fixed_bytes + bytes, kPageSize)};
}

// At most a page of bytes, none of them predictable from its neighbours, so
// that a misplaced copy breaks the CRC.
inline std::span<const std::byte> Filler(size_t size) {
  static constexpr auto kBytes = [] {
    std::array<std::byte, kPageSize> bytes{};
    Random random;
    for (std::byte& byte : bytes) byte = static_cast<std::byte>(random.Next());
    return bytes;
  }();
  return std::span(kBytes).first(size);
}

// The LSN of a page that has just been added, which needs no image.
inline constexpr Lsn kNewPageLsn = ~Lsn{0};

// An image leaves out the page's free space.
inline WalPageChange PageChange(Lsn page_lsn, size_t used_bytes,
                                size_t change_bytes) {
  return {page_lsn, Filler(used_bytes), Filler(change_bytes)};
}

template <class WalBackend>
Lsn LogRecord(WalBackend&& wal, RecordType type, Xid xid = kInvalidXid,
              std::span<const WalPageChange> pages = {}) {
  // Insert fails only for sizes that no type here has.
  return wal.Insert({type.kind, xid, Filler(type.fixed_bytes), pages}).value();
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_WAL_WAL_RECORDS_H_
