// What a run does around each hold of an LWLock, beside counting it.

#ifndef LWSIM_LIB_LOCKS_HOLD_HOOKS_H_
#define LWSIM_LIB_LOCKS_HOLD_HOOKS_H_

#include <type_traits>

#include "locks/exclusion_check.h"
#include "lwsim/internal/lock_meter.h"
#include "sim/what_if.h"

namespace lwsim::internal {

template <Platform P>
struct HoldHooks {
  // A run counts nothing of its set-up or of what it fast-forwards, so there
  // the bare lock will do.
  [[gnu::always_inline]] static bool IsUnwatched(const LockMeter& meter) {
    return std::is_same_v<P, Sim> && !Usually(sim_thread != nullptr) &&
           meter.exclusion != nullptr;
  }

  [[gnu::always_inline]] static bool HasWhatIf(const LockMeter& meter) {
    return std::is_same_v<P, Sim> && !Usually(meter.what_if == nullptr);
  }

  [[gnu::always_inline]] static void BeforeAcquire(const LockMeter& meter) {
    if (HasWhatIf(meter)) SimBeforeAcquire(*meter.what_if);
  }
  // `lock` is null if the attempt failed.
  [[gnu::always_inline]] static void AfterAcquire(const LockMeter& meter,
                                                  const void* lock,
                                                  LockMode mode) {
    if (lock != nullptr && meter.exclusion != nullptr)
      meter.exclusion->NoteAcquired<P>(meter, lock, mode);
    if (HasWhatIf(meter)) SimAfterAcquire(*meter.what_if, lock);
  }

  [[gnu::always_inline]] static void BeforeRelease(const LockMeter& meter,
                                                   const void* lock,
                                                   LockMode mode) {
    if (HasWhatIf(meter)) SimBeforeRelease();
    if (meter.exclusion != nullptr)
      meter.exclusion->NoteReleasing<P>(meter, lock, mode);
  }
  [[gnu::always_inline]] static void AfterRelease(const LockMeter& meter,
                                                  const void* lock) {
    if (HasWhatIf(meter)) SimAfterRelease(lock);
  }
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_LOCKS_HOLD_HOOKS_H_
