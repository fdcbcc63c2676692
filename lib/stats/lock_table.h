// The rows of lock_table.inc, as constants.

#ifndef LWSIM_STATS_LOCK_TABLE_H_
#define LWSIM_STATS_LOCK_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace lwsim::internal {

struct LockKind {
  // The try_ forms that a design must have to stand in for the lock.
  struct Tries {
    bool exclusive = false;
    bool shared = false;
    std::string_view with = {};  // If not empty, only with this setting on.
  };

  // The server's code in a critical section, beyond the accesses that ours
  // makes: on a statement's first pass, and on the others. See
  // docs/machines.md, "Measured on a real server".
  struct Work {
    int16_t first_ns = 0;
    int16_t again_ns = 0;
  };

  size_t index;  // Dense, from 0.
  std::string_view name;
  std::string_view label;
  std::string_view guards;
  bool is_spinlock = false;  // A bare one. LWLOCK_STATS does not see it.
  bool is_padded = true;     // To lock_padding. The buffers' are too many.
  Tries tries = {};
  Work shared_work = {};
  Work exclusive_work = {};
};

enum LockIndex : size_t {
#define LWSIM_LOCK(constant, ...) constant##Index,
#include "stats/lock_table.inc"
#undef LWSIM_LOCK
  kLockKindCount
};

#define LWSIM_LOCK(constant, its_name, its_label, what, ...)      \
  inline constexpr LockKind constant = {.index = constant##Index, \
                                        .name = (its_name),       \
                                        .label = (its_label),     \
                                        .guards = (what),         \
                                        __VA_ARGS__};
#include "stats/lock_table.inc"
#undef LWSIM_LOCK

// The LWLocks, and the bare spinlocks, in order of index.
std::span<const LockKind> LockKinds();
std::span<const LockKind> SpinlockKinds();

// An LWLock, by name or any release's label, in any letter case, with or
// without a final "Lock". Null if there is none.
const LockKind* FindLockKind(std::string_view name);

// Likewise, by name or label.
const LockKind* FindSpinlockKind(std::string_view name);

inline const LockKind* FindAnyLockKind(std::string_view name) {
  const LockKind* const kind = FindLockKind(name);
  return kind != nullptr ? kind : FindSpinlockKind(name);
}

}  // namespace lwsim::internal

#endif  // LWSIM_STATS_LOCK_TABLE_H_
