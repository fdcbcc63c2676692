// What a lock design can do, and what stands in for the members that it lacks.

#ifndef LWSIM_INTERNAL_LOCK_TRAITS_H_
#define LWSIM_INTERNAL_LOCK_TRAITS_H_

#include <chrono>
#include <concepts>
#include <cstdint>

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

template <class Class, class Member>
Class* OwnerOf(Member Class::*);

// A member that is inherited from under a design's own lock or unlock would go
// round them.
template <class L, auto kMember>
concept IsBesideLock =
    std::same_as<decltype(OwnerOf(kMember)), decltype(OwnerOf(&L::lock))> &&
    std::same_as<decltype(OwnerOf(kMember)), decltype(OwnerOf(&L::unlock))>;

// These members are described in <lwsim/locks/atomic_lwlock.h>.
template <class L>
concept HasAcquireOrWait = requires(L& lock) {
  { lock.AcquireOrWait() } -> std::same_as<bool>;
  requires IsBesideLock<L, &L::AcquireOrWait>;
};

template <class L, class Variable>
concept HasWaitForVar = requires(L& lock, Variable& variable, uint64_t value) {
  { lock.Acquire() } -> std::same_as<bool>;
  { lock.WaitForVar(variable, value) } -> std::same_as<bool>;
  lock.UpdateVar(variable, value);
  requires IsBesideLock<L, &L::WaitForVar>;
};

// These are described in docs/lock-kit.md, and only the checker calls them.
template <class L>
concept HasTimedLock = requires(L& lock, std::chrono::nanoseconds timeout) {
  { lock.try_lock_for(timeout) } -> std::convertible_to<bool>;
};

template <class L>
concept HasTimedShared = requires(L& lock, std::chrono::nanoseconds timeout) {
  { lock.try_lock_shared_for(timeout) } -> std::convertible_to<bool>;
};

template <class L>
concept HasUpgrade = requires(L& lock) {
  lock.lock_upgrade();
  lock.unlock_upgrade();
  lock.unlock_upgrade_and_lock();
};

template <class L>
concept HasTryUpgrade = HasSharedMode<L> && requires(L& lock) {
  { lock.try_unlock_shared_and_lock() } -> std::convertible_to<bool>;
};

template <class L>
concept HasDowngrade = HasSharedMode<L> && requires(L& lock) {
  lock.unlock_and_lock_shared();
};

template <class L>
concept HasOptimisticRead = requires(L& lock) {
  { lock.read_begin() } -> std::integral;
  { lock.read_validate(lock.read_begin()) } -> std::convertible_to<bool>;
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
