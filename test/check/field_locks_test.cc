// Locks that are reduced from faults which real projects shipped.

#include "check/field/counted_sleepers.h"
#include "check/field/dead_node_loaded.h"
#include "check/field/dead_node_read.h"
#include "check/field/dead_semaphore.h"
#include "check/field/four_writers.h"
#include "check/field/freed_lock_read.h"
#include "check/field/freed_node_read.h"
#include "check/field/link_not_released.h"
#include "check/field/sleep_behind_spin.h"
#include "check/twins.h"

namespace lwsim::test {
namespace {

#define LWSIM_FIELD_FAULT(Lock, verdict, ...)                               \
  TEST(FieldLock, Lock) {                                                   \
    ExpectTwinsDiffer<cases::Lock<Check, false>, cases::Lock<Check, true>>( \
        CheckResult::Verdict::verdict, {__VA_ARGS__});                      \
  }

LWSIM_FIELD_FAULT(CountedSleepers, kLostWakeUp)  // folly
LWSIM_FIELD_FAULT(FourWriters, kLostWakeUp)      // folly
LWSIM_FIELD_FAULT(SleepBehindSpin, kLostWakeUp)  // musl
LWSIM_FIELD_FAULT(LinkNotReleased, kLivelock)    // DPDK
LWSIM_FIELD_FAULT(DeadNodeRead, kUseAfterEnd)    // Linux
LWSIM_FIELD_FAULT(DeadNodeLoaded, kUseAfterEnd)  // glibc and musl
LWSIM_FIELD_FAULT(DeadSemaphore, kUseAfterEnd)   // CPython
LWSIM_FIELD_FAULT(FreedNodeRead, kUseAfterEnd)   // KAIST's cs431
LWSIM_FIELD_FAULT(FreedLockRead, kUseAfterEnd, .frees_lock = true)  // mlibc

TEST(FieldLock, ALockThatOutlivesItsUsersMayBeTouchedAfterARelease) {
  using Lock = cases::FreedLockRead<Check, false>;
  EXPECT_TRUE(
      CheckOne<Lock>({.random_schedules = 0, .deep_preemptions = 0}).ok());
}

}  // namespace
}  // namespace lwsim::test
