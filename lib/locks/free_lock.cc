#include "locks/free_lock.h"

#include "locks/designs.h"
#include "sim/what_if.h"

namespace lwsim::internal {
namespace {

// The members mean what AtomicLWLock's do. Fibers take turns on one real
// thread, and the machine does not see bare fields.
class FreeLock {
 public:
  bool try_lock() { return IsIdle() && (is_exclusive_ = true); }
  bool try_lock_shared() { return !is_exclusive_ && ++readers_ > 0; }
  void lock() { Acquire(); }
  void lock_shared() {
    WaitUntil([&] { return try_lock_shared(); });
  }
  void unlock() {
    is_exclusive_ = false;
    ++releases_;
  }
  void unlock_shared() { --readers_; }

  bool Acquire() {
    return WaitUntil([&] { return try_lock(); });
  }
  bool AcquireOrWait() {
    if (try_lock()) return true;
    // Not until it is idle: the next holder may take it at once.
    WaitUntil([&, seen = releases_] { return IsIdle() || releases_ != seen; });
    return false;
  }
  bool WaitForVar(const Atomic<Sim, uint64_t>& variable, uint64_t& value) {
    bool is_free = false;
    WaitUntil([&, old = value] {
      is_free = !is_exclusive_;
      return is_free || (value = variable.load()) != old;
    });
    return is_free;
  }
  static void UpdateVar(Atomic<Sim, uint64_t>& variable, uint64_t value) {
    variable.store(value);
  }

 private:
  // Returns whether it was so at once.
  template <class Condition>
  static bool WaitUntil(Condition condition) {
    std::chrono::nanoseconds waited{};
    while (!condition()) waited = SimBackOff(waited);
    return waited.count() == 0;
  }
  bool IsIdle() const { return !is_exclusive_ && readers_ == 0; }

  bool is_exclusive_ = false;
  uint16_t readers_ = 0;
  uint32_t releases_ = 0;
};

}  // namespace

LockDesign FreeLockDesign() {
  return DesignAccess::Of("free", LockOps::Of<Sim, FreeLock>());
}

}  // namespace lwsim::internal
