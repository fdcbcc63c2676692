// DeadLockCheck: a search of who waits for whom.
//
// A backend waits for those who hold a conflicting mode, and also for those who
// are ahead of it in the queue and want one. A cycle with an edge of the second
// kind is no deadlock if reordering that queue would break it.

#ifndef LWSIM_LIB_ENGINE_LMGR_DEADLOCK_H_
#define LWSIM_LIB_ENGINE_LMGR_DEADLOCK_H_

#include <set>
#include <utility>

#include "engine/lmgr/shared_locks.h"

namespace lwsim::internal {

enum class WaitVerdict : uint8_t {
  kKeepWaiting,
  kDeadlock,
  kForEver,  // For a backend that is parked.
};

// Requires every partition's lock.
template <Platform P>
class DeadlockCheck {
  using Proc = typename SharedLocks<P>::Proc;
  using Request = typename SharedLocks<P>::Request;

 public:
  DeadlockCheck(SharedLocks<P>& locks, const Proc& self)
      : locks_(locks), self_(self) {}

  // It may reorder queues, and so grant the lock.
  WaitVerdict Run() {
    if (Search(/*through_queues=*/false)) return WaitVerdict::kDeadlock;
    // The server tries every order. One move nearly always does.
    constexpr int kMostMoves = 64;
    for (int moves = 0; Search(/*through_queues=*/true); ++moves) {
      if (moves == kMostMoves || queued_.first == nullptr)
        return WaitVerdict::kDeadlock;
      locks_.MoveAhead(*queued_.first, *queued_.second);
    }
    return meets_parked_ ? WaitVerdict::kForEver : WaitVerdict::kKeepWaiting;
  }

 private:
  struct Path {
    const Proc* end;
    std::pair<Request*, Request*> queued;  // One such edge on it, if any.
  };

  // FindLockCycle.
  bool Search(bool through_queues) {
    std::set<const Proc*> seen;
    std::vector<Path> paths = {{&self_, {}}};
    meets_parked_ = false;
    while (!paths.empty()) {
      const Path path = paths.back();
      paths.pop_back();
      Request* const wait = path.end->waiting.get();
      if (wait == nullptr) continue;
      const auto leads_back = [&](Request* other, bool is_queued) {
        Proc* const proc = other->proc.get();
        if (proc == path.end ||
            (MaskOf(other->mode.get()) & ConflictsOf(wait->mode.get())) == 0)
          return false;
        queued_ = is_queued ? std::pair(wait, other) : path.queued;
        meets_parked_ |= proc->is_parked;
        if (path.end == &self_) proc->is_in_the_way = true;
        if (seen.insert(proc).second) paths.push_back({proc, queued_});
        return proc == &self_;
      };
      const auto& lock = *wait->lock.get();
      for (Request* one = lock.holders.get(); one != nullptr;
           one = one->next.get()) {
        if (leads_back(one, false)) return true;
      }
      for (Request* one = lock.waiters.get(); through_queues && one != wait;
           one = one->next.get()) {
        if (leads_back(one, true)) return true;
      }
    }
    return false;
  }

  SharedLocks<P>& locks_;
  const Proc& self_;
  std::pair<Request*, Request*> queued_;  // On the cycle that was found.
  bool meets_parked_ = false;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_LMGR_DEADLOCK_H_
