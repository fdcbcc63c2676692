// The names of PostgreSQL's locks, and what the July 2011 server called them.

#ifndef LWSIM_LIB_STATS_CATALOG_H_
#define LWSIM_LIB_STATS_CATALOG_H_

#include <cstdint>
#include <span>
#include <string_view>

namespace lwsim::internal {

// How a lock's 2011 id is found.
enum class IdRule {
  kFixed,       // first_id, plus the partition or slot.
  kPerBuffer,   // Counted as a class, and printed as buffer 0's.
  kPerBackend,  // After all the buffers' locks, one for each backend.
};

struct LockKind {
  std::string_view name;   // As in today's wait events.
  std::string_view label;  // As in July 2011.
  int first_id;
  IdRule id_rule;
  std::string_view guards;
};

// clang-format off
inline constexpr LockKind
    kBufFreelistLock{"BufFreelist", "BufFreelistLock", 0, IdRule::kFixed, "the free list and the clock hand"},
    kXidGenLock{"XidGen", "XidGenLock", 3, IdRule::kFixed, "the next XID"},
    kProcArrayLock{"ProcArray", "ProcArrayLock", 4, IdRule::kFixed, "the set of running transactions"},
    kSInvalReadLock{"SInvalRead", "SInvalReadLock", 5, IdRule::kFixed, "reading the invalidation queue"},
    kWalInsertLock{"WALInsert", "WALInsertLock", 7, IdRule::kFixed, "the WAL insert position"},
    kWalWriteLock{"WALWrite", "WALWriteLock", 8, IdRule::kFixed, "writing and syncing WAL"},
    kClogControlLock{"XactSLRU", "CLogControlLock", 11, IdRule::kFixed, "the CLOG cache"},
    kSubtransControlLock{"SubtransSLRU", "SubtransControlLock", 12, IdRule::kFixed, "the subtransaction cache"},
    kBufferMappingLock{"BufferMapping", "BufMappingLock", 33, IdRule::kFixed, "the buffer table, in 16 partitions"},
    kLockManagerLock{"LockManager", "LockMgrLock", 49, IdRule::kFixed, "heavyweight locks, in 16 partitions"},
    kClogBufferLock{"XactBuffer", "CLogBuffer", 81, IdRule::kFixed, "I/O on one CLOG slot"},
    kSubtransBufferLock{"SubtransBuffer", "SubtransBuffer", 89, IdRule::kFixed, "I/O on one subtransaction slot"},
    kBufferIoLock{"BufferIO", "BufferIO", 145, IdRule::kPerBuffer, "I/O on one buffer"},
    kBufferContentLock{"BufferContent", "BufferContent", 146, IdRule::kPerBuffer, "one buffer's page"},
    kFastPathLock{"LockFastPath", "BackendFastPath", 161, IdRule::kPerBackend, "one backend's fast-path slots"},
    kMultiXactGenLock{"MultiXactGen", "MultiXactGenLock", 13, IdRule::kFixed, "the next MultiXact"},
    kCheckpointerCommLock{"CheckpointerComm", "BgWriterCommLock", 17, IdRule::kFixed, "the queue of files to sync"},
    kWalBufMappingLock{"WALBufMapping", "WALBufMappingLock", 7, IdRule::kFixed, "which WAL page is in which slot"};
// clang-format on

// All of the above.
std::span<const LockKind> LockKinds();

// By name or label, in any letter case, with or without a final "Lock". Null if
// there is none.
const LockKind* FindLockKind(std::string_view name);

// The id that the 2011 server prints for one partition or slot of a lock.
int64_t LockId(const LockKind& kind, int part, int64_t shared_buffers,
               int backend);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_CATALOG_H_
