// Locks with one fault each. With `Bug` false, each is its own sound twin.

#ifndef LWSIM_TEST_CHECK_FAULTY_LOCKS_H_
#define LWSIM_TEST_CHECK_FAULTY_LOCKS_H_

#include <atomic>
#include <mutex>

#include "lwsim/check.h"
#include "lwsim/locks/spin_lock.h"

namespace lwsim::test {

using Word = Atomic<Check, uint32_t>;
inline constexpr auto kRelaxed = std::memory_order_relaxed;
inline constexpr auto kAcquire = std::memory_order_acquire;
inline constexpr auto kRelease = std::memory_order_release;
inline constexpr auto kSeqCst = std::memory_order_seq_cst;

struct Flag {
  void lock() {
    while (held.exchange(1, kAcquire) != 0) Check::Pause();
  }
  void unlock() { held.store(0, kRelease); }
  Word held;
};

template <bool Bug>
struct TestsThenSets : Flag {
  void lock() {
    while (held.load() != 0) Check::Pause();
    Bug ? held.store(1) : Flag::lock();
  }
};

template <bool Bug>
struct RelaxedRelease : Flag {
  void unlock() { held.store(0, Bug ? kRelaxed : kRelease); }
};

template <bool Bug>
struct NoAcquireFence : Flag {
  void lock() {
    while (held.exchange(1, kRelaxed) != 0) Check::Pause();
    if (!Bug) Check::Fence(kAcquire);
  }
};

template <bool Bug>
struct ReleaseFenceTooLate : Flag {
  void unlock() {
    if (!Bug) Check::Fence(kRelease);
    held.store(0, kRelaxed);
    Check::Fence(kRelease);
  }
};

template <bool Bug>
struct ExpectedIsNotReset : Flag {
  void lock() {
    for (uint32_t expected = 0; !held.compare_exchange_strong(expected, 1);
         Check::Pause()) {
      if (!Bug) expected = 0;
    }
  }
};

template <bool Bug>
struct TrustsAWeakFailure : Flag {
  void lock() {
    for (uint32_t seen = 0; !held.compare_exchange_weak(seen, 1); seen = 0) {
      held.wait(Bug ? seen : 1);
    }
  }
  void unlock() {
    held.store(0);
    held.notify_one();
  }
};

struct Tickets {
  void AwaitTurn(uint32_t ticket) const {
    while (serving.load(kAcquire) != ticket) Check::Pause();
  }
  void unlock() { serving.fetch_add(1, kRelease); }
  Word next;
  Word serving;
};

template <bool Bug>
struct DrawsATicketInTwoSteps : Tickets {
  void lock() {
    const uint32_t ticket = Bug ? next.load() : next.fetch_add(1);
    if (Bug) next.store(ticket + 1);
    AwaitTurn(ticket);
  }
};

// It takes three threads.
template <bool Bug>
struct TicketsWrapTooSoon : Tickets {
  void lock() {
    const uint32_t ticket = next.fetch_add(1);
    while ((serving.load() - ticket) % (Bug ? 2 : 16) != 0) Check::Pause();
  }
};

template <bool Bug>
struct WakesTheWrongWaiter : Tickets {
  void lock() {
    const uint32_t ticket = next.fetch_add(1);
    for (uint32_t now; (now = serving.load()) != ticket;) serving.wait(now);
  }
  void unlock() {
    serving.fetch_add(1);
    Bug ? serving.notify_one() : serving.notify_all();
  }
};

// 0 is free, 1 held, and 2 held with sleepers.
template <bool Bug>
struct ForgetsTheOtherSleepers : Flag {
  void lock() {
    if (uint32_t free = 0; held.compare_exchange_strong(free, 1)) return;
    while (held.exchange(2) != 0) {
      held.wait(2);
      if (uint32_t free = 0; Bug && held.compare_exchange_strong(free, 1))
        return;
    }
  }
  void unlock() {
    if (held.exchange(0) == 2) held.notify_one();
  }
};

template <bool Bug>
struct LooksForSleepersTooEarly : Flag {
  void lock() {
    sleepers.fetch_add(1);
    while (held.exchange(1) != 0) held.wait(1);
    sleepers.fetch_sub(1);
  }
  void unlock() {
    held.store(0, kRelease);
    if (!Bug) Check::Fence(kSeqCst);
    if (sleepers.load(kRelaxed) != 0) held.notify_one();
  }
  Word sleepers;
};

// The fault lies behind 500 turns of a spin.
template <bool Bug>
struct SleepsWithoutLookingAgain : Flag {
  void lock() {
    for (;;) {
      for (int spins = 0; spins < 500; ++spins) {
        if (held.load(kRelaxed) == 0 && held.exchange(1) == 0) return;
        Check::Pause();
      }
      sleepers.fetch_add(1);
      if (!Bug && held.exchange(1) == 0) return;
      bell.Wait();
    }
  }
  void unlock() {
    held.store(0);
    for (uint32_t count = sleepers.exchange(0); count > 0; --count) bell.Post();
  }
  Word sleepers;
  Check::Semaphore bell;
};

// A reader announces itself and looks for a writer, who does the reverse.
template <std::memory_order Look, std::memory_order Leave, bool WaitsForReaders>
struct Announcing {
  void lock() {
    writer.lock();
    Check::Fence(kSeqCst);
    while (WaitsForReaders && readers.load(kAcquire) != 0) Check::Pause();
  }
  void unlock() { writer.unlock(); }
  void lock_shared() {
    for (readers.fetch_add(1); writer.held.load(Look) != 0;
         readers.fetch_add(1)) {
      readers.fetch_sub(1);
      while (writer.held.load(kRelaxed) != 0) Check::Pause();
    }
  }
  void unlock_shared() { readers.fetch_sub(1, Leave); }
  Flag writer;
  Word readers;
};

template <bool Bug>
using ReaderMissesTheWriter =
    Announcing<Bug ? kAcquire : kSeqCst, kRelease, true>;
template <bool Bug>
using RelaxedSharedRelease =
    Announcing<kSeqCst, Bug ? kRelaxed : kRelease, true>;
template <bool Bug>
using WriterIgnoresReaders = Announcing<kSeqCst, kRelease, !Bug>;

template <bool Bug>
struct AFailedTryLeavesItsCount : WriterIgnoresReaders<false> {
  bool try_lock_shared() {
    readers.fetch_add(1);
    if (writer.held.load() == 0) return true;
    if (!Bug) readers.fetch_sub(1);
    return false;
  }
};

template <bool Bug>
struct InnerLocksInBothOrders {
  void lock() { Take(first, second); }
  void lock_shared() { Bug ? Take(second, first) : lock(); }
  void unlock() {
    first.unlock();
    second.unlock();
  }
  void unlock_shared() { unlock(); }
  static void Take(Flag& one, Flag& other) {
    one.lock();
    other.lock();
  }
  Flag first;
  Flag second;
};

template <bool Bug>
struct PeeksWithoutItsSpinlock {
  void lock() {
    for (;; Check::Pause()) {
      if (Bug && held.get()) continue;
      const std::lock_guard guard(mutex);
      if (!held.get()) return held.set(true);
    }
  }
  void unlock() {
    const std::lock_guard guard(mutex);
    held.set(false);
  }
  SpinLock<Check> mutex;
  Plain<Check, bool> held;
};

// An MCS lock, whose successor may have swapped the tail but not yet linked.
template <bool Bug>
struct LeavesBeforeItsSuccessorLinks {
  struct Node {
    Atomic<Check, Node*> next;
    Word waits;
  };
  void lock() {
    Node& self = Check::Local<Node>();
    self.next.store(nullptr);
    self.waits.store(1);
    Node* previous = tail.exchange(&self);
    if (previous == nullptr) return;
    previous->next.store(&self);
    while (self.waits.load() != 0) Check::Pause();
  }
  void unlock() {
    Node& self = Check::Local<Node>();
    if (Node* last = &self; tail.compare_exchange_strong(last, nullptr)) return;
    while (!Bug && self.next.load() == nullptr) Check::Pause();
    if (Node* next = self.next.load()) next->waits.store(0);
  }
  Atomic<Check, Node*> tail;
};

}  // namespace lwsim::test

#endif  // LWSIM_TEST_CHECK_FAULTY_LOCKS_H_
