// Threads that use one lock under the checker, each by a short script.

#ifndef LWSIM_LIB_KIT_LOCK_SCENARIO_H_
#define LWSIM_LIB_KIT_LOCK_SCENARIO_H_

#include <array>
#include <string>
#include <vector>

#include "lwsim/check_platform.h"
#include "lwsim/internal/lock_ops.h"

namespace lwsim::internal {

// A script for each thread, with a letter for each use of the lock:
//
//   X, S  lock, lock_shared            x, s  their try_ forms
//   T, t  their timed forms            O     an optimistic read
//   U     lock_upgrade, and upgrade    u     lock_upgrade alone
//   P     lock_shared, and try to upgrade
//   D     lock, and downgrade          A     AcquireOrWait
//   V     Acquire, and UpdateVar       W     WaitForVar
//   F     lock, and free it if nobody else is to
//   +     find a stray post on the thread's semaphore
using Scripts = std::vector<std::string>;

std::string DescribeScripts(const Scripts& scripts, const LockOps& ops);

// The holders are counted outside the platform, so that counting orders
// nothing.
class LockScenario {
 public:
  explicit LockScenario(const LockOps& ops) : ops_(ops) {}

  // If `in_order`, neighbours with the same script start in order.
  void Run(const Scripts& scripts, bool in_order);

  // At the end of the last run.
  bool IsHeld() const { return holders_ != Holders{}; }

 private:
  enum Role : uint8_t { kReader, kWriter, kUpgrader };
  using Holders = std::array<int, 3>;
  struct Shared {
    int data = 0;
    Plain<Check, size_t> users;
    // Writers keep these two equal, for optimistic readers.
    std::array<Atomic<Check, uint32_t>, 2> pair;
    Atomic<Check, uint64_t> variable;
  };

  void Use(char action, size_t uses_left);
  bool Acquire(char action);
  void Enter(Role role);
  void Change(Role from, Role to);
  void Hold(Role role);
  void ReadOptimistically();
  void UseAndFree();

  const LockOps& ops_;
  void* lock_ = nullptr;
  Shared* shared_ = nullptr;
  Holders holders_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_LOCK_SCENARIO_H_
