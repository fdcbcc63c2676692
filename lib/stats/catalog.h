// The locks that the engine takes. lock_names.h has every release's.

#ifndef LWSIM_LIB_STATS_CATALOG_H_
#define LWSIM_LIB_STATS_CATALOG_H_

#include <span>
#include <string_view>

namespace lwsim::internal {

struct LockKind {
  std::string_view name;   // As in today's wait events.
  std::string_view label;  // As in July 2011.
  std::string_view guards;
};

// clang-format off
inline constexpr LockKind
    kBufFreelistLock{"BufFreelist", "BufFreelistLock", "the free list and the clock hand"},
    kXidGenLock{"XidGen", "XidGenLock", "the next XID"},
    kProcArrayLock{"ProcArray", "ProcArrayLock", "the set of running transactions"},
    kSInvalReadLock{"SInvalRead", "SInvalReadLock", "reading the invalidation queue"},
    kWalInsertLock{"WALInsert", "WALInsertLock", "the WAL insert position"},
    kWalWriteLock{"WALWrite", "WALWriteLock", "writing and syncing WAL"},
    kClogControlLock{"XactSLRU", "CLogControlLock", "the CLOG cache"},
    kSubtransControlLock{"SubtransSLRU", "SubtransControlLock", "the subtransaction cache"},
    kBufferMappingLock{"BufferMapping", "BufMappingLock", "the buffer table, in partitions"},
    kLockManagerLock{"LockManager", "LockMgrLock", "heavyweight locks, in 16 partitions"},
    kClogBufferLock{"XactBuffer", "CLogBuffer", "I/O on one CLOG slot"},
    kSubtransBufferLock{"SubtransBuffer", "SubtransBuffer", "I/O on one subtransaction slot"},
    kBufferIoLock{"BufferIO", "BufferIO", "I/O on one buffer"},
    kBufferContentLock{"BufferContent", "BufferContent", "one buffer's page"},
    kFastPathLock{"LockFastPath", "BackendFastPath", "one backend's fast-path slots"},
    kMultiXactGenLock{"MultiXactGen", "MultiXactGenLock", "the next MultiXact"},
    kCheckpointerCommLock{"CheckpointerComm", "BgWriterCommLock", "the queue of files to sync"},
    kWalBufMappingLock{"WALBufMapping", "WALBufMappingLock", "which WAL page is in which slot"};
// clang-format on

// All of the above.
std::span<const LockKind> LockKinds();

// By name or any release's label, in any letter case, with or without a final
// "Lock". Null if there is none.
const LockKind* FindLockKind(std::string_view name);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_CATALOG_H_
