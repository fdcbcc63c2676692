// How backends get through a contended exclusive lock together: ProcArray's
// group clear and CLOG's group update.
//
// Each backend has only a few stores to make under the lock, but when many
// queue for it, each hand-over costs a wake-up. So one makes the stores of all:
//
//  1. A backend tries the lock. If that fails, it writes down its request and
//     pushes itself on a stack.
//  2. Whoever found the stack empty leads, and the others sleep. The leader
//     waits for the lock, and only then detaches the stack, so that the group
//     grows meanwhile. The next to push leads the next group.
//  3. The leader serves every request, releases the lock, and wakes the others.
//
// Members are never popped one by one, so a push is right even if the top has
// left and come back since it was read. But its page may then be another: the
// leader must go by each member's own.

#ifndef LWSIM_LIB_ENGINE_XACT_GROUP_H_
#define LWSIM_LIB_ENGINE_XACT_GROUP_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "locks/lock_array.h"
#include "lwsim/internal/wait_queue.h"
#include "platform/memory.h"
#include "stats/client_clock.h"

namespace lwsim::internal {

template <Platform P>
absl::Status CheckCanGroup(const char* option, const LockKind& kind,
                           const LockDesign& design) {
  const LockOps* ops = DesignAccess::Find<P>(design);
  if (ops == nullptr || ops->try_lock[kExclusive] != nullptr) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat(option, " needs try_lock on ", std::string(kind.name),
                   ", which ", design.name(),
                   " lacks: a backend joins a group only after "
                   "it has tried the lock"));
}

template <Platform P, class Request>
class Group : public InPlatformMemory<P> {
 public:
  Group(const LockArray<P>& locks, std::string_view label, WaitEvent following)
      : locks_(locks), following_(following), members_(P::kThreadLimit, label) {
    P::Label(&top_, kCacheLine, label);
  }

  // Returns once some thread has called serve(request) with locks[lock] held
  // exclusively, so every caller's `serve` must do the same. With a `page`, the
  // caller stays out of a group that seems to want another.
  template <class Serve>
  void Submit(const Request& request, Serve serve, uint32_t lock = 0,
              std::optional<uint32_t> page = {}) {
    if (!locks_[lock].TryLock(kExclusive)) {
      Member& self = members_[static_cast<size_t>(P::ThreadIndex())];
      self.request.set(request);
      self.lock.set(lock);
      switch (Push(self, page)) {
        case Role::kLeader:
          return Lead(self, lock, serve);
        case Role::kFollower:
          return locks_[lock].Follow([&] {
            const WaitEventScope<P> scope(following_);
            self.Sleep(/*is_counted=*/false);
          });
        case Role::kOutsider:
          locks_[lock].Lock(kExclusive);
      }
    }
    serve(request);
    locks_[lock].Unlock(kExclusive);
  }

 private:
  enum class Role : uint8_t { kLeader, kFollower, kOutsider };

  struct alignas(2 * kCacheLine) Member : Waiter<P> {
    Plain<P, Request> request;
    Plain<P, uint32_t> lock;
    Racy<P, uint32_t> page;
  };

  Role Push(Member& self, std::optional<uint32_t> page) {
    if (page) self.page.set(*page);
    self.semaphore.set(&P::ThreadSemaphore());
    self.queued.store(true, std::memory_order_relaxed);
    Member* top = top_.load(std::memory_order_relaxed);
    do {
      if (page && top != nullptr && top->page.get() != *page) {
        return Role::kOutsider;
      }
      self.next.set(top);
      // The release pairs with the acquire in Lead, which reads the above.
    } while (!top_.compare_exchange_weak(top, &self, std::memory_order_release,
                                         std::memory_order_relaxed));
    return top == nullptr ? Role::kLeader : Role::kFollower;
  }

  template <class Serve>
  void Lead(Member& self, uint32_t held, Serve serve) {
    locks_[held].Lock(kExclusive);
    Member* const newest = top_.exchange(nullptr, std::memory_order_acquire);
    for (Member* member = newest; member != nullptr;) {
      // One lock at a time, or two leaders could wait for each other's.
      if (const uint32_t wanted = member->lock.get(); wanted != held) {
        locks_[held].Unlock(kExclusive);
        locks_[held = wanted].Lock(kExclusive);
      }
      serve(member->request.get());
      auto* const older = static_cast<Member*>(member->next.get());
      // The leader is at the bottom, and needs no waking.
      if (older == &self) member->next.set(nullptr);
      member = older;
    }
    locks_[held].Unlock(kExclusive);
    if (newest != &self) Waiter<P>::WakeChain(newest);
  }

  const LockArray<P>& locks_;
  const WaitEvent following_;
  // By thread index. They outlive their threads, because Push may look at one
  // that has left.
  const ZeroedArray<P, Member> members_;
  alignas(kCacheLine) Atomic<P, Member*> top_{nullptr};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_GROUP_H_
