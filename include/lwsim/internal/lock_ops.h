#ifndef LWSIM_INTERNAL_LOCK_OPS_H_
#define LWSIM_INTERNAL_LOCK_OPS_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "lwsim/internal/lock_call.h"
#include "lwsim/internal/lock_meter.h"
#include "lwsim/internal/lock_traits.h"
#include "lwsim/internal/thread_locals.h"

namespace lwsim::internal {

// One design on one platform, with its type erased. Arrays go by LockMode.
struct LockOps {
  template <class P, class L>
  static LockOps Of() {
    static_assert(HasLock<L>, "a lock needs a public member `void lock()`");
    static_assert(HasUnlock<L>, "a lock needs a public member `void unlock()`");
    static_assert(HasLockShared<L> || !HasUnlockShared<L>,
                  "a lock with unlock_shared needs `void lock_shared()`");
    static_assert(HasUnlockShared<L> || !HasLockShared<L>,
                  "a lock with lock_shared needs `void unlock_shared()`");
    static_assert(std::is_default_constructible_v<L>,
                  "a lock needs a default constructor");
    // So that those are the only errors.
    if constexpr (IsLock<L>) return OfLock<P, L>();
    return {};
  }

  template <class P, class L>
  static LockOps OfLock() {
    static_assert(alignof(L) <= 128, "a lock may be aligned to 128 at most");
    LockOps ops;
    ops.platform = &type_tag<P>;
    ops.size = sizeof(L);
    ops.construct = [](void* at) { new (at) L(); };
    ops.destroy = [](void* at) { static_cast<L*>(at)->~L(); };
    ops.lock[kShared] = [](void* at) { LockShared(*static_cast<L*>(at)); };
    ops.lock[kExclusive] = [](void* at) { static_cast<L*>(at)->lock(); };
    ops.unlock[kShared] = [](void* at) { UnlockShared(*static_cast<L*>(at)); };
    ops.unlock[kExclusive] = [](void* at) { static_cast<L*>(at)->unlock(); };
    if constexpr (CanTryShared<L>) {
      ops.try_lock[kShared] = [](void* at) -> bool {
        return TryLockShared(*static_cast<L*>(at));
      };
    }
    if constexpr (HasTryLock<L>) {
      ops.try_lock[kExclusive] = [](void* at) -> bool {
        return static_cast<L*>(at)->try_lock();
      };
    }
    if constexpr (HasAcquireOrWait<L>) {
      ops.acquire_or_wait = [](void* at) {
        return static_cast<L*>(at)->AcquireOrWait();
      };
    }
    using Variable = typename P::template Atomic<uint64_t>;
    if constexpr (HasWaitForVar<L, Variable>) {
      ops.acquire = [](void* at) { return static_cast<L*>(at)->Acquire(); };
      ops.wait_for_var = [](void* at, void* variable, uint64_t& value) {
        return static_cast<L*>(at)->WaitForVar(
            *static_cast<Variable*>(variable), value);
      };
      ops.update_var = [](void* at, void* variable, uint64_t value) {
        static_cast<L*>(at)->UpdateVar(*static_cast<Variable*>(variable),
                                       value);
      };
    }
    ops.AddCheckedForms<L>();
    ops.owns_memory = !std::is_trivially_destructible_v<L>;
    ops.has_shared_mode = HasSharedMode<L>;
    ops.is_fair = DeclaresFairness<L>;
    return ops;
  }

  template <class L>
  void AddCheckedForms() {
    using Timeout = std::chrono::nanoseconds;
    if constexpr (HasTimedLock<L>) {
      try_lock_for[kExclusive] = [](void* at, Timeout timeout) -> bool {
        return static_cast<L*>(at)->try_lock_for(timeout);
      };
    }
    if constexpr (HasTimedShared<L>) {
      try_lock_for[kShared] = [](void* at, Timeout timeout) -> bool {
        return static_cast<L*>(at)->try_lock_shared_for(timeout);
      };
    }
    if constexpr (HasUpgrade<L>) {
      lock_upgrade = [](void* at) { static_cast<L*>(at)->lock_upgrade(); };
      unlock_upgrade = [](void* at) { static_cast<L*>(at)->unlock_upgrade(); };
      upgrade = [](void* at) {
        static_cast<L*>(at)->unlock_upgrade_and_lock();
      };
    }
    if constexpr (HasTryUpgrade<L>) {
      try_upgrade = [](void* at) -> bool {
        return static_cast<L*>(at)->try_unlock_shared_and_lock();
      };
    }
    if constexpr (HasDowngrade<L>) {
      downgrade = [](void* at) {
        static_cast<L*>(at)->unlock_and_lock_shared();
      };
    }
    if constexpr (HasOptimisticRead<L>) {
      using Version = decltype(std::declval<L&>().read_begin());
      read_begin = [](void* at) {
        return static_cast<uint64_t>(static_cast<L*>(at)->read_begin());
      };
      read_validate = [](void* at, uint64_t version) -> bool {
        return static_cast<L*>(at)->read_validate(
            static_cast<Version>(version));
      };
    }
  }

  const void* platform = nullptr;
  size_t size = 0;
  bool has_shared_mode = false;
  bool is_fair = false;
  LockCall<void(void*)> construct;
  LockCall<void(void*)> destroy;
  std::array<LockCall<void(void*)>, 2> lock;
  std::array<LockCall<void(void*)>, 2> unlock;
  std::array<LockCall<bool(void*)>, 2> try_lock;  // Null if it has none.
  // Likewise. It has all of the last three, or none.
  LockCall<bool(void*)> acquire_or_wait;
  LockCall<bool(void*)> acquire;
  LockCall<bool(void*, void* variable, uint64_t& value)> wait_for_var;
  LockCall<void(void*, void* variable, uint64_t value)> update_var;

  // The rest is for the checker.
  std::array<LockCall<bool(void*, std::chrono::nanoseconds)>, 2> try_lock_for;
  LockCall<void(void*)> lock_upgrade;  // With the next two.
  LockCall<void(void*)> unlock_upgrade;
  LockCall<void(void*)> upgrade;
  LockCall<bool(void*)> try_upgrade;  // From the shared mode.
  LockCall<void(void*)> downgrade;
  LockCall<uint64_t(void*)> read_begin;  // With the next.
  LockCall<bool(void*, uint64_t version)> read_validate;
  // It would leak if it were dropped without its destructor.
  bool owns_memory = false;
  // It sleeps on a semaphore that has other uses, and so may find it posted.
  bool meets_stray_posts = false;
  // It was compiled with hooks, and is no template over a Platform.
  bool is_unmodified = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_OPS_H_
