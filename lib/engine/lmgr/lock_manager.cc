#include "engine/lmgr/lock_manager.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
LockManager<P>::LockManager(const Settings& settings, size_t max_backends,
                            const LockChoices& locks)
    : fast_path_(settings.fast_path),
      partitions_(static_cast<size_t>(settings.lock_partitions)),
      partition_locks_(kLockManagerLock, locks, {.size = partitions_}),
      fast_path_locks_(kFastPathLock, locks,
                       {.size = max_backends, .as_class = true}),
      // A multiple of the partitions, so that a bucket lies in one of them.
      buckets_(std::bit_ceil(max_backends) * std::max<size_t>(partitions_, 16),
               "lock table"),
      owners_(max_backends, "lock table"),
      relation_locks_(kMaxRelations, "lock table") {}

template <Platform P>
bool LockManager<P>::Enqueue(Request& request) {
  const uint64_t tag = request.tag.get();
  bool conflicts = false;
  Plain<P, Request*>* link = &BucketOf(tag);
  for (Request* other; (other = link->get()) != nullptr; link = &other->next) {
    conflicts |= other->tag.get() == tag &&
                 !(other->shared.get() && request.shared.get());
  }
  request.next.set(nullptr);
  link->set(&request);
  return !conflicts;
}

template <Platform P>
void LockManager<P>::DequeueAndGrant(Request& request) {
  const uint64_t tag = request.tag.get();
  Plain<P, Request*>* link = &BucketOf(tag);
  for (Request* other; (other = link->get()) != &request; link = &other->next) {
    if (other == nullptr) P::Fail("LockManager: a held lock has vanished");
  }
  link->set(request.next.get());

  // Grant the first request, and if it is shared, the shared ones behind it.
  bool first = true;
  for (Request* other = BucketOf(tag).get(); other != nullptr;
       other = other->next.get()) {
    if (other->tag.get() != tag) continue;
    const bool shared = other->shared.get();
    if (!std::exchange(first, false) && !shared) break;
    if (typename P::Semaphore* waiter = other->waiter.get()) {
      other->waiter.set(nullptr);
      waiter->Post();
    }
    if (!shared) break;
  }
}

template <Platform P>
LockManager<P>::Backend::Backend(LockManager& manager, size_t number)
    : manager_(manager),
      shared_(manager.owners_[number]),
      fast_path_lock_(manager.fast_path_locks_[number]) {}

template <Platform P>
bool LockManager<P>::Backend::Acquire(LockPurpose purpose, uint64_t object) {
  const bool shared = purpose == LockPurpose::kOtherXid;
  const LockPurpose kind = shared ? LockPurpose::kOwnXid : purpose;
  const uint64_t tag = object << 8 | (static_cast<uint64_t>(kind) + 1);
  tags_[static_cast<size_t>(purpose)] = tag;
  Request& request = shared_.requests[static_cast<size_t>(purpose)];
  {
    const Hold hold(manager_.partition_locks_[manager_.PartitionOf(tag)],
                    kExclusive);
    request.tag.set(tag);
    request.shared.set(shared);
    if (manager_.Enqueue(request)) return false;
    request.waiter.set(&shared_.granted);
  }
  shared_.granted.Wait();
  return true;
}

template <Platform P>
void LockManager<P>::Backend::Release(LockPurpose purpose) {
  const auto index = static_cast<size_t>(purpose);
  const uint64_t tag = std::exchange(tags_[index], kNotHeld);
  const Hold hold(manager_.partition_locks_[manager_.PartitionOf(tag)],
                  kExclusive);
  manager_.DequeueAndGrant(shared_.requests[index]);
}

template <Platform P>
void LockManager<P>::Backend::LockVirtualXid(uint64_t virtual_xid) {
  if (manager_.fast_path_ != FastPath::kAll) {
    Acquire(LockPurpose::kVirtualXid, virtual_xid);
    return;
  }
  const Hold hold(fast_path_lock_, kExclusive);
  shared_.fast_path_virtual_xid.set(virtual_xid);
}

template <Platform P>
bool LockManager<P>::Backend::LockRelation(RelationId relation,
                                           RelationAccess access) {
  const uint64_t bit = uint64_t{1} << (2 * relation + static_cast<int>(access));
  if ((relations_ & bit) != 0) return false;
  relations_ |= bit;
  if (manager_.fast_path_ == FastPath::kOff) {
    const Hold hold(
        manager_.partition_locks_[manager_.PartitionOfRelation(relation)],
        kExclusive);
    auto& holders = manager_.relation_locks_[relation].holders;
    holders.set(holders.get() + 1);
  } else {
    const Hold hold(fast_path_lock_, kExclusive);
    shared_.fast_path_slots.set(relations_);
  }
  return true;
}

template <Platform P>
void LockManager<P>::Backend::ReleaseRelationsIn(size_t partition) {
  for (size_t relation = 0; relations_ >> 2 * relation != 0; ++relation) {
    const uint64_t held = relations_ & uint64_t{3} << 2 * relation;
    if (held == 0 || manager_.PartitionOfRelation(relation) != partition)
      continue;
    relations_ -= held;
    auto& holders = manager_.relation_locks_[relation].holders;
    holders.set(holders.get() - std::popcount(held));
  }
}

template <Platform P>
void LockManager<P>::Backend::ReleaseAll() {
  if (manager_.fast_path_ == FastPath::kAll) {
    const Hold hold(fast_path_lock_, kExclusive);
    shared_.fast_path_virtual_xid.set(0);
  }
  if (manager_.fast_path_ != FastPath::kOff &&
      std::exchange(relations_, 0) != 0) {
    const Hold hold(fast_path_lock_, kExclusive);
    shared_.fast_path_slots.set(0);
  }
  const auto release_in = [&](size_t partition) {
    const Hold hold(manager_.partition_locks_[partition], kExclusive);
    for (size_t i = 0; i < tags_.size(); ++i) {
      if (tags_[i] == kNotHeld || manager_.PartitionOf(tags_[i]) != partition)
        continue;
      tags_[i] = kNotHeld;
      manager_.DequeueAndGrant(shared_.requests[i]);
    }
    ReleaseRelationsIn(partition);
  };
  for (const uint64_t tag : tags_) {
    if (tag != kNotHeld) release_in(manager_.PartitionOf(tag));
  }
  while (relations_ != 0) {
    release_in(manager_.PartitionOfRelation(
        static_cast<size_t>(std::countr_zero(relations_) / 2)));
  }
}

template class LockManager<ThisPlatform>;

}  // namespace lwsim::internal
