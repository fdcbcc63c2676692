// What a lock design can do, and what stands in for the members that it lacks.

#ifndef LWSIM_INTERNAL_LOCK_TRAITS_H_
#define LWSIM_INTERNAL_LOCK_TRAITS_H_

#include <concepts>

namespace lwsim::internal {

// clang-format off
template <class L> concept HasLock = requires(L& lock) { lock.lock(); };
template <class L> concept HasUnlock = requires(L& lock) { lock.unlock(); };
template <class L> concept HasLockShared = requires(L& lock) { lock.lock_shared(); };
template <class L> concept HasUnlockShared = requires(L& lock) { lock.unlock_shared(); };

template <class L>
concept IsLock = HasLock<L> && HasUnlock<L> && std::default_initializable<L>;

template <class L>
concept HasSharedMode = HasLockShared<L> && HasUnlockShared<L>;

template <class L>
concept DeclaresFairness = requires { requires L::kIsFair; };

template <class L>
concept HasTryLock = requires(L& lock) {
  { lock.try_lock() } -> std::convertible_to<bool>;
};

template <class L>
concept CanTryShared = (!HasSharedMode<L> && HasTryLock<L>) ||
    requires(L& lock) {
      { lock.try_lock_shared() } -> std::convertible_to<bool>;
    };
// clang-format on

// Without a shared mode, shared is exclusive.

template <class L>
void LockShared(L& lock) {
  if constexpr (HasSharedMode<L>) {
    lock.lock_shared();
  } else {
    lock.lock();
  }
}

template <class L>
void UnlockShared(L& lock) {
  if constexpr (HasSharedMode<L>) {
    lock.unlock_shared();
  } else {
    lock.unlock();
  }
}

template <CanTryShared L>
bool TryLockShared(L& lock) {
  if constexpr (HasSharedMode<L>) {
    return lock.try_lock_shared();
  } else {
    return lock.try_lock();
  }
}

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_LOCK_TRAITS_H_
