#include "engine/lock_manager.h"

#include <bit>
#include <utility>

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
LockManager<P>::LockManager(size_t max_backends,
                            const LockDesign& partition_lock,
                            const LockDesign& fast_path_lock, LockStats* stats)
    : partition_locks_(kLockManagerLock, partition_lock, stats,
                       {.size = kPartitions}),
      fast_path_locks_(kFastPathLock, fast_path_lock, stats,
                       {.size = max_backends, .as_class = true}),
      // A multiple of the partitions, so that a bucket lies in one of them.
      buckets_(std::bit_ceil(max_backends) * kPartitions, "lock table"),
      owners_(max_backends, "lock table") {}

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
    const Hold hold(manager_.partition_locks_[PartitionOf(tag)], kExclusive);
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
  const Hold hold(manager_.partition_locks_[PartitionOf(tag)], kExclusive);
  manager_.DequeueAndGrant(shared_.requests[index]);
}

template <Platform P>
bool LockManager<P>::Backend::LockRelation(RelationId relation,
                                           RelationAccess access) {
  const uint64_t bit = uint64_t{1} << (2 * relation + static_cast<int>(access));
  if ((relations_ & bit) != 0) return false;
  relations_ |= bit;
  const Hold hold(fast_path_lock_, kExclusive);
  shared_.fast_path_slots.set(relations_);
  return true;
}

template <Platform P>
void LockManager<P>::Backend::ReleaseAll() {
  if (std::exchange(relations_, 0) != 0) {
    const Hold hold(fast_path_lock_, kExclusive);
    shared_.fast_path_slots.set(0);
  }
  for (size_t first = 0; first < tags_.size(); ++first) {
    if (tags_[first] == kNotHeld) continue;
    const size_t partition = PartitionOf(tags_[first]);
    const Hold hold(manager_.partition_locks_[partition], kExclusive);
    for (size_t i = first; i < tags_.size(); ++i) {
      if (tags_[i] == kNotHeld || PartitionOf(tags_[i]) != partition) continue;
      tags_[i] = kNotHeld;
      manager_.DequeueAndGrant(shared_.requests[i]);
    }
  }
}

template class LockManager<ThisPlatform>;

}  // namespace lwsim::internal
