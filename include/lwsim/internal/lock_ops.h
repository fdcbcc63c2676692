#ifndef LWSIM_INTERNAL_LOCK_OPS_H_
#define LWSIM_INTERNAL_LOCK_OPS_H_

#include <array>
#include <cstddef>
#include <new>

#include "lwsim/internal/lock_meter.h"
#include "lwsim/internal/lock_traits.h"

namespace lwsim::internal {

// Its address identifies the platform.
template <class P>
inline char platform_tag;

// One design on one platform, with its type erased. Arrays go by LockMode.
struct LockOps {
  template <class P, class L>
  static LockOps Of() {
    static_assert(alignof(L) <= 128, "a lock may be aligned to 128 at most");
    LockOps ops;
    ops.platform = &platform_tag<P>;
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
    ops.has_shared_mode = HasSharedMode<L>;
    return ops;
  }

  const void* platform = nullptr;
  size_t size = 0;
  bool has_shared_mode = false;
  void (*construct)(void*) = nullptr;
  void (*destroy)(void*) = nullptr;
  std::array<void (*)(void*), 2> lock{};
  std::array<void (*)(void*), 2> unlock{};
  std::array<bool (*)(void*), 2> try_lock{};  // Null if the design has none.
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_OPS_H_
