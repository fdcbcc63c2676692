#ifndef LWSIM_INTERNAL_LOCK_OPS_H_
#define LWSIM_INTERNAL_LOCK_OPS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>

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
    ops.has_shared_mode = HasSharedMode<L>;
    ops.is_fair = DeclaresFairness<L>;
    return ops;
  }

  const void* platform = nullptr;
  size_t size = 0;
  bool has_shared_mode = false;
  bool is_fair = false;
  void (*construct)(void*) = nullptr;
  void (*destroy)(void*) = nullptr;
  std::array<void (*)(void*), 2> lock{};
  std::array<void (*)(void*), 2> unlock{};
  std::array<bool (*)(void*), 2> try_lock{};  // Null if the design has none.
  // Likewise. It has all of the last three, or none.
  bool (*acquire_or_wait)(void*) = nullptr;
  bool (*acquire)(void*) = nullptr;
  bool (*wait_for_var)(void*, void* variable, uint64_t& value) = nullptr;
  void (*update_var)(void*, void* variable, uint64_t value) = nullptr;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_OPS_H_
