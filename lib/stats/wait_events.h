// The states among which a client's time is divided. Waits have the names that
// PostgreSQL 18 gives them in pg_stat_activity.

#ifndef LWSIM_LIB_STATS_WAIT_EVENTS_H_
#define LWSIM_LIB_STATS_WAIT_EVENTS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "stats/lock_table.h"

namespace lwsim::internal {

// In the order of the names in wait_events.cc.
enum class WaitEvent : uint8_t {
  kCpu,
  kCacheStall,
  kRunQueue,
  kFinished,  // It has run its share of -t, and others have not.
  kClientRead,
  kPgSleep,
  kCommitDelay,
  kWalWrite,
  kWalSync,
  kWalInitWrite,
  kWalInitSync,
  kDataFileRead,
  kDataFileWrite,
  kSlruRead,
  kSlruWrite,
  kSlruSync,
  kBufferIo,
  kProcArrayGroupUpdate,
  kXactGroupUpdate,
  kLockRelation,
  kLockVirtualXid,
  kLockTransactionId,
  kLockTuple,
  kLockExtend,
  kLockAdvisory,
  kLockSpecToken,
  kFirstOfLocks,  // Then two for each row of the lock table.
};

inline constexpr size_t kWaitEventCount =
    static_cast<size_t>(WaitEvent::kFirstOfLocks) + 2 * kLockKindCount;
static_assert(kWaitEventCount <= 256);

// "Spin:ProcArray": from an acquisition's first pause to its first sleep.
constexpr WaitEvent SpinningOn(const LockKind& kind) {
  return static_cast<WaitEvent>(static_cast<size_t>(WaitEvent::kFirstOfLocks) +
                                2 * kind.index);
}
// "LWLock:ProcArray": the rest of it. A bare spinlock has no such part.
constexpr WaitEvent SleepingOn(const LockKind& kind) {
  return static_cast<WaitEvent>(static_cast<size_t>(SpinningOn(kind)) +
                                (kind.is_spinlock ? 0 : 1));
}

std::string NameOf(WaitEvent event);

// The lock that a state of that name waits for, or null.
const LockKind* LockOfState(std::string_view name);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STATS_WAIT_EVENTS_H_
