#include "engine/lmgr/shared_locks.h"

#include <algorithm>
#include <bit>

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
SharedLocks<P>::SharedLocks(const Settings& settings, size_t max_backends,
                            const LockChoices& locks)
    : partitions_(static_cast<size_t>(settings.lock_partitions)),
      partition_locks_(kLockManagerLock, locks,
                       {.size = partitions_, .as_class = partitions_ > 64}),
      // A multiple of the partitions, so that a bucket lies in one of them.
      buckets_(std::bit_ceil(std::max<size_t>(max_backends, 64)) *
                   std::max<size_t>(partitions_, 64),
               "lock table"),
      free_(partitions_, "lock table"),
      entries_(kCacheLine, "lock table") {
  static_assert(sizeof(Lock) <= kCacheLine && sizeof(Request) <= kCacheLine);
}

template <Platform P>
template <class T>
T& SharedLocks<P>::Take(Plain<P, T*>& free) {
  T* const first = free.get();
  if (first == nullptr) return *new (entries_.Allocate()) T();
  free.set(first->next.get());
  return *first;
}

// SetupLockInTable.
template <Platform P>
typename SharedLocks<P>::Request& SharedLocks<P>::NewRequest(LockTag tag,
                                                             HeavyMode mode,
                                                             Proc& proc) {
  FreeLists& free = free_[PartitionOf(tag)];
  Request& request = Take(free.requests);
  Plain<P, Lock*>& bucket = BucketOf(tag);
  Lock* const first = bucket.get();
  Lock* lock = first;
  while (lock != nullptr && lock->tag.get() != tag) lock = lock->next.get();
  if (lock == nullptr) {
    lock = &Take(free.locks);
    lock->tag.set(tag);
    lock->next.set(first);
    bucket.set(lock);
  }
  request.lock.set(lock);
  request.proc.set(&proc);
  request.mode.set(mode);
  return request;
}

// CleanUpLock. The request is on no list.
template <Platform P>
void SharedLocks<P>::Free(Request& request, Lock& lock) {
  const LockTag tag = lock.tag.get();
  FreeLists& free = free_[PartitionOf(tag)];
  request.next.set(free.requests.get());
  free.requests.set(&request);
  if (lock.waiters.get() != nullptr) return WakeWaiters(lock);
  if (lock.holders.get() != nullptr) return;
  Plain<P, Lock*>* link = &BucketOf(tag);
  for (Lock* other; (other = link->get()) != &lock; link = &other->next) {
    if (other == nullptr) P::Fail("LockManager: a held lock has vanished");
  }
  link->set(lock.next.get());
  lock.next.set(free.locks.get());
  free.locks.set(&lock);
}

// LockCheckConflicts. A backend never conflicts with itself.
template <Platform P>
bool SharedLocks<P>::ConflictsWithHolders(const Lock& lock, HeavyMode mode,
                                          const Proc& proc) {
  if ((lock.granted_modes.get() & ConflictsOf(mode)) == 0) return false;
  for (const Request* one = lock.holders.get(); one != nullptr;
       one = one->next.get()) {
    if ((MaskOf(one->mode.get()) & ConflictsOf(mode)) != 0 &&
        one->proc.get() != &proc)
      return true;
  }
  return false;
}

template <Platform P>
void SharedLocks<P>::Grant(Lock& lock, Request& request, HeavyMode mode) {
  Request* const first = lock.holders.get();
  request.next.set(first);
  request.previous.set(nullptr);
  if (first != nullptr) first->previous.set(&request);
  lock.holders.set(&request);
  auto& count = lock.granted[IndexOf(mode)];
  count.set(static_cast<uint16_t>(count.get() + 1));
  lock.granted_modes.set(lock.granted_modes.get() | MaskOf(mode));
}

template <Platform P>
typename SharedLocks<P>::Request* SharedLocks<P>::Ask(LockTag tag,
                                                      HeavyMode mode,
                                                      Proc& proc,
                                                      bool may_wait) {
  Request& request = NewRequest(tag, mode, proc);
  Lock& lock = *request.lock.get();
  // JoinWaitQueue: it goes ahead of the first who waits for what it holds, as
  // to wait behind that one would be a deadlock.
  Plain<P, Request*>* place = &lock.waiters;
  ModeMask ahead = 0;
  if (Request* waiter = place->get()) {
    ModeMask own = 0;
    for (Request* one = lock.holders.get(); one != nullptr;
         one = one->next.get()) {
      if (one->proc.get() == &proc) own |= MaskOf(one->mode.get());
    }
    for (; waiter != nullptr && (ConflictsOf(waiter->mode.get()) & own) == 0;
         waiter = place->get()) {
      ahead |= MaskOf(waiter->mode.get());
      place = &waiter->next;
    }
  }
  if ((ahead & ConflictsOf(mode)) == 0 &&
      !ConflictsWithHolders(lock, mode, proc)) {
    Grant(lock, request, mode);
  } else if (may_wait) {
    request.next.set(place->get());
    place->set(&request);
    proc.waiting.set(&request);
  } else {
    Free(request, lock);
    return nullptr;
  }
  return &request;
}

template <Platform P>
void SharedLocks<P>::Adopt(LockTag tag, HeavyMode mode, Proc& proc) {
  Request& request = NewRequest(tag, mode, proc);
  Grant(*request.lock.get(), request, mode);
}

template <Platform P>
typename SharedLocks<P>::Request& SharedLocks<P>::FindHeld(LockTag tag,
                                                           HeavyMode mode,
                                                           const Proc& proc) {
  for (Lock* lock = BucketOf(tag).get(); lock != nullptr;
       lock = lock->next.get()) {
    if (lock->tag.get() != tag) continue;
    for (Request* one = lock->holders.get(); one != nullptr;
         one = one->next.get()) {
      if (one->proc.get() == &proc && one->mode.get() == mode) return *one;
    }
  }
  P::Fail("LockManager: a lock left the fast path, and is not in the table");
}

// UnGrantLock.
template <Platform P>
void SharedLocks<P>::Release(Request& request) {
  Lock& lock = *request.lock.get();
  Request* const next = request.next.get();
  Request* const previous = request.previous.get();
  (previous != nullptr ? previous->next : lock.holders).set(next);
  if (next != nullptr) next->previous.set(previous);
  const HeavyMode mode = request.mode.get();
  auto& count = lock.granted[IndexOf(mode)];
  const auto left = static_cast<uint16_t>(count.get() - 1);
  count.set(left);
  if (left == 0)
    lock.granted_modes.set(lock.granted_modes.get() ^ MaskOf(mode));
  Free(request, lock);
}

template <Platform P>
void SharedLocks<P>::Unqueue(Lock& lock, const Request& request) {
  Plain<P, Request*>* link = &lock.waiters;
  while (link->get() != &request) link = &link->get()->next;
  link->set(request.next.get());
}

// RemoveFromWaitQueue.
template <Platform P>
void SharedLocks<P>::StopWaiting(Request& request) {
  Lock& lock = *request.lock.get();
  Unqueue(lock, request);
  request.proc.get()->waiting.set(nullptr);
  Free(request, lock);
}

template <Platform P>
void SharedLocks<P>::MoveAhead(Request& request, const Request& other) {
  Lock& lock = *request.lock.get();
  Unqueue(lock, request);
  Plain<P, Request*>* link = &lock.waiters;
  while (link->get() != &other) link = &link->get()->next;
  request.next.set(link->get());
  link->set(&request);
  WakeWaiters(lock);
}

// ProcLockWakeup.
template <Platform P>
void SharedLocks<P>::WakeWaiters(Lock& lock) {
  ModeMask ahead = 0;
  Plain<P, Request*>* link = &lock.waiters;
  while (Request* waiter = link->get()) {
    const HeavyMode mode = waiter->mode.get();
    Proc& proc = *waiter->proc.get();
    if ((ahead & ConflictsOf(mode)) != 0 ||
        ConflictsWithHolders(lock, mode, proc)) {
      ahead |= MaskOf(mode);
      link = &waiter->next;
      continue;
    }
    link->set(waiter->next.get());
    Grant(lock, *waiter, mode);
    proc.waiting.set(nullptr);
    proc.granted.Post();
  }
}

template <Platform P>
size_t SharedLocks<P>::CountWaiters(const Request& held) {
  size_t count = 0;
  for (Request* one = held.lock.get()->waiters.get(); one != nullptr;
       one = one->next.get())
    ++count;
  return count;
}

template class SharedLocks<ThisPlatform>;

}  // namespace lwsim::internal
