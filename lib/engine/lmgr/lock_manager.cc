#include "engine/lmgr/lock_manager.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <optional>

#include "engine/lmgr/deadlock.h"
#include "platform/instantiate.h"
#include "stats/client_clock.h"

namespace lwsim::internal {

template <Platform P>
LockManager<P>::LockManager(const Settings& settings, size_t max_backends,
                            const std::vector<uint32_t>& oids,
                            const LockChoices& locks)
    : fast_path_(settings.fast_path),
      deadlock_timeout_(settings.deadlock_timeout),
      groups_(
          settings.fast_path_groups
              ? std::clamp<size_t>(std::bit_ceil(static_cast<size_t>(
                                       settings.max_locks_per_transaction)) /
                                       kSlotsPerGroup,
                                   1, 1024)
              : 1),
      table_(settings, max_backends, locks),
      fast_path_locks_(kFastPathLock, locks,
                       {.size = max_backends, .as_class = true}),
      owners_(max_backends, "fast-path slots"),
      strong_meter_(kStrongLocksSpinlock, locks),
      strong_counts_(kStrongCounts, "strong lock counts") {
  // FAST_PATH_REL_GROUP. Tables that were made alike have OIDs at even steps,
  // and so may crowd into a few groups.
  for (const uint64_t oid : oids)
    group_of_.push_back(static_cast<uint16_t>(oid * 49157 % groups_));
  for (Owner& owner : owners_) owner.fast_modes.resize(oids.size());
}

template <Platform P>
void LockManager<P>::CountStrong(size_t relation, int change) {
  const SpinHold spin(strong_meter_, strong_lock_);
  auto& count = strong_counts_[relation % kStrongCounts];
  count.set(count.get() + change);
}

// FastPathTransferRelationLocks.
template <Platform P>
void LockManager<P>::TransferFastPathLocks(size_t relation) {
  const LockTag tag = TagOf(LockTagType::kRelation, relation);
  for (size_t number = 0; number < owners_.size(); ++number) {
    Owner& owner = owners_[number];
    const Hold hold(fast_path_locks_[number], kExclusive);
    owner.slots.get();
    ModeMask& modes = owner.fast_modes[relation];
    if (modes == 0) continue;
    const Hold partition(table_.partition_lock(table_.PartitionOf(tag)),
                         kExclusive);
    for (const HeavyMode mode : {HeavyMode::kAccessShare, HeavyMode::kRowShare,
                                 HeavyMode::kRowExclusive}) {
      if ((modes & MaskOf(mode)) == 0) continue;
      table_.Adopt(tag, mode, owner.proc);
      modes ^= MaskOf(mode);
    }
    owner.slots.set(0);
  }
}

template <Platform P>
LockManager<P>::Backend::Backend(LockManager& manager, size_t number,
                                 Activity& activity)
    : manager_(manager),
      activity_(activity),
      shared_(manager.owners_[number]),
      fast_path_lock_(manager.fast_path_locks_[number]),
      held_(manager.group_of_.size()),
      slots_in_use_(manager.groups_),
      first_in_partition_(manager.table_.partitions()) {}

template <Platform P>
LockOutcome LockManager<P>::Backend::Acquire(LockTag tag, HeavyMode mode,
                                             Options options) {
  // Only these are ever asked for twice.
  for (size_t i = TypeOf(tag) == LockTagType::kAdvisory ? locals_.size() : 0;
       i-- > 0;) {
    Local& local = locals_[i];
    if (local.tag != tag || local.mode != mode) continue;
    if (options.owner == kSession) {
      ++local.session_count;
    } else if (local.owner == kNoOwner) {
      local.owner = options.owner;
    }
    return LockOutcome::kAlreadyHeld;
  }
  return AskShared(tag, mode, options);
}

template <Platform P>
LockOutcome LockManager<P>::Backend::AskShared(LockTag tag, HeavyMode mode,
                                               Options options) {
  // Room first: a lock that could not be remembered would never be released.
  if (locals_.size() == locals_.capacity())
    locals_.reserve(2 * locals_.size() + 16);
  Shared& table = manager_.table_;
  Request* request = nullptr;
  LockOutcome outcome = LockOutcome::kAcquired;
  {
    const Hold hold(table.partition_lock(table.PartitionOf(tag)), kExclusive);
    request = table.Ask(tag, mode, shared_.proc, options.may_wait);
    if (request == nullptr) return LockOutcome::kNotAvailable;
    if (shared_.proc.waiting.get() != nullptr)
      outcome = LockOutcome::kAcquiredAfterWait;
  }
  if (outcome == LockOutcome::kAcquiredAfterWait)
    outcome = InState<P>(WaitEventOf(tag), [&] { return Sleep(*request); });
  const bool of_session = options.owner == kSession;
  if (IsHeld(outcome))
    locals_.push_back({tag, request, mode,
                       of_session ? kNoOwner : options.owner,
                       of_session ? 1 : 0});
  return outcome;
}

// ProcSleep. The check takes every partition, so it is made only once, and only
// after a long wait. Whoever closes a cycle later makes a check of its own.
template <Platform P>
LockOutcome LockManager<P>::Backend::Sleep(Request& request) {
  auto& proc = shared_.proc;
  if (proc.granted.WaitFor(manager_.deadlock_timeout_))
    return LockOutcome::kAcquiredAfterWait;
  {
    Shared& table = manager_.table_;
    std::deque<Hold<LockRef<P>>> holds;
    for (size_t i = 0; i < table.partitions(); ++i)
      holds.emplace_back(table.partition_lock(i), kExclusive);
    const WaitVerdict verdict = DeadlockCheck<P>(table, proc).Run();
    if (verdict != WaitVerdict::kKeepWaiting) {
      table.StopWaiting(request);
      return verdict == WaitVerdict::kDeadlock ? LockOutcome::kDeadlock
                                               : LockOutcome::kHeldForEver;
    }
  }
  proc.granted.Wait();
  return LockOutcome::kAcquiredAfterWait;
}

// FastPathGrantRelationLock. The modes of one relation share a slot.
template <Platform P>
bool LockManager<P>::Backend::TryFastPath(size_t relation, HeavyMode mode) {
  uint8_t& in_use = slots_in_use_[manager_.group_of_[relation]];
  if (in_use == kSlotsPerGroup) {
    ++activity_.fast_path_overflows;
    return false;
  }
  Local& local = locals_.emplace_back(
      Local{TagOf(LockTagType::kRelation, relation), nullptr, mode, 0, 0});
  const Hold hold(fast_path_lock_, kExclusive);
  if (manager_.strong_counts_[relation % kStrongCounts].get() !=
      0) {  // Step 3.
    locals_.pop_back();
    return false;
  }
  shared_.slots.set(local.tag);
  shared_.fast_modes[relation] |= MaskOf(mode);
  if (held_[relation].fast_modes == 0) ++in_use;
  held_[relation].fast_modes |= MaskOf(mode);
  return true;
}

template <Platform P>
LockOutcome LockManager<P>::Backend::LockNewRelation(size_t relation,
                                                     HeavyMode mode,
                                                     Options options) {
  const bool has_fast_path = manager_.fast_path_ != FastPath::kOff;
  ++activity_.steps;
  LockOutcome outcome = LockOutcome::kAcquired;
  if (has_fast_path && IsWeak(mode) && TryFastPath(relation, mode)) {
    locals_.back().owner = options.owner;
  } else {
    const bool is_counted = has_fast_path && IsStrong(mode);
    if (is_counted) {
      manager_.CountStrong(relation, 1);         // Step 1.
      manager_.TransferFastPathLocks(relation);  // Step 2.
    }
    outcome = AskShared(TagOf(LockTagType::kRelation, relation), mode, options);
    if (is_counted && !IsHeld(outcome)) manager_.CountStrong(relation, -1);
  }
  if (IsHeld(outcome)) held_[relation].modes |= MaskOf(mode);
  return outcome;
}

template <Platform P>
void LockManager<P>::Backend::LockVirtualXid(uint64_t virtual_xid) {
  if (manager_.fast_path_ != FastPath::kAll) {
    AskShared(TagOf(LockTagType::kVirtualXid, virtual_xid),
              HeavyMode::kExclusive, {});
    return;
  }
  const Hold hold(fast_path_lock_, kExclusive);
  shared_.virtual_xid.set(virtual_xid);
  has_fast_virtual_xid_ = true;
}

template <Platform P>
bool LockManager<P>::Backend::LeaveFastPath(const Local& local) {
  const size_t relation = ObjectOf(local.tag);
  if ((held_[relation].fast_modes ^= MaskOf(local.mode)) == 0)
    --slots_in_use_[manager_.group_of_[relation]];
  ModeMask& modes = shared_.fast_modes[relation];
  if ((modes & MaskOf(local.mode)) == 0) return false;
  modes ^= MaskOf(local.mode);
  return true;
}

template <Platform P>
void LockManager<P>::Backend::ReleaseShared(const Local& local) {
  Shared& table = manager_.table_;
  table.Release(local.request != nullptr
                    ? *local.request
                    : table.FindHeld(local.tag, local.mode, shared_.proc));
}

template <Platform P>
void LockManager<P>::Backend::Forget(const Local& local) {
  if (TypeOf(local.tag) != LockTagType::kRelation) return;
  held_[ObjectOf(local.tag)].modes ^= MaskOf(local.mode);
  if (IsStrong(local.mode) && manager_.fast_path_ != FastPath::kOff)
    manager_.CountStrong(ObjectOf(local.tag), -1);
}

template <Platform P>
void LockManager<P>::Backend::ReleaseOne(size_t index) {
  const Local local = locals_[index];
  locals_.erase(locals_.begin() + static_cast<ptrdiff_t>(index));
  bool was_fast = false;
  // The server does not remember which way it went, and so looks.
  if (TypeOf(local.tag) == LockTagType::kRelation && IsWeak(local.mode) &&
      slots_in_use_[manager_.group_of_[ObjectOf(local.tag)]] > 0) {
    const Hold hold(fast_path_lock_, kExclusive);
    shared_.slots.set(0);
    was_fast = local.request == nullptr && LeaveFastPath(local);
  }
  if (!was_fast) {
    const Hold hold(
        manager_.table_.partition_lock(manager_.table_.PartitionOf(local.tag)),
        kExclusive);
    ReleaseShared(local);
  }
  Forget(local);
}

template <Platform P>
bool LockManager<P>::Backend::Release(LockTag tag, HeavyMode mode,
                                      bool of_session) {
  for (size_t i = locals_.size(); i-- > 0;) {
    Local& local = locals_[i];
    if (local.tag != tag || local.mode != mode) continue;
    if (of_session && local.session_count == 0) return false;
    of_session ? void(--local.session_count) : void(local.owner = kNoOwner);
    if (local.session_count == 0 && local.owner == kNoOwner) ReleaseOne(i);
    return true;
  }
  return false;
}

template <Platform P>
void LockManager<P>::Backend::ReleaseFrom(int depth) {
  for (size_t i = locals_.size(); i-- > 0;) {
    if (locals_[i].owner < depth) continue;
    locals_[i].owner = kNoOwner;
    if (locals_[i].session_count == 0) ReleaseOne(i);
  }
}

template <Platform P>
void LockManager<P>::Backend::GiveToParent(int depth) {
  for (Local& local : locals_) local.owner = std::min(local.owner, depth - 1);
}

template <Platform P>
void LockManager<P>::Backend::ReleaseSession() {
  for (size_t i = locals_.size(); i-- > 0;) {
    locals_[i].session_count = 0;
    if (locals_[i].owner == kNoOwner) ReleaseOne(i);
  }
}

// The server makes one pass for advisory locks and one for the rest, and each
// visits every partition in which the backend holds a lock of either kind.
template <Platform P>
void LockManager<P>::Backend::ReleaseByPartition(bool advisory) {
  Shared& table = manager_.table_;
  for (size_t i = 0; i < locals_.size(); ++i) {
    locals_[i].next_in_partition = std::exchange(
        first_in_partition_[table.PartitionOf(locals_[i].tag)], i + 1);
  }
  const auto is_due = [&](const Local& local) {
    return (TypeOf(local.tag) == LockTagType::kAdvisory) == advisory &&
           local.session_count == 0;
  };
  for (const Local& one : locals_) {
    const size_t partition = table.PartitionOf(one.tag);
    size_t link = std::exchange(first_in_partition_[partition], 0);
    if (link == 0) continue;
    const Hold hold(table.partition_lock(partition), kExclusive);
    for (; link != 0; link = locals_[link - 1].next_in_partition) {
      if (is_due(locals_[link - 1])) ReleaseShared(locals_[link - 1]);
    }
  }
  for (Local& local : locals_) {
    local.owner = kNoOwner;
    if (is_due(local)) Forget(local);
  }
  std::erase_if(locals_, is_due);
}

template <Platform P>
void LockManager<P>::Backend::ReleaseAll() {
  if (std::exchange(has_fast_virtual_xid_, false)) {
    const Hold hold(fast_path_lock_, kExclusive);
    shared_.virtual_xid.set(0);
  }
  const auto is_fast = [](const Local& local) {
    return local.request == nullptr;
  };
  if (std::any_of(locals_.begin(), locals_.end(), is_fast)) {
    const Hold hold(fast_path_lock_, kExclusive);
    shared_.slots.set(0);
    std::erase_if(locals_, [&](const Local& local) {
      if (!is_fast(local) || !LeaveFastPath(local)) return false;
      Forget(local);
      return true;
    });
  }
  for (const bool advisory : {false, true}) {
    if (!locals_.empty()) ReleaseByPartition(advisory);
  }
}

template <Platform P>
size_t LockManager<P>::Backend::CountWaiters(LockTag tag) {
  const auto local =
      std::find_if(locals_.rbegin(), locals_.rend(),
                   [&](const Local& one) { return one.tag == tag; });
  const Hold hold(
      manager_.table_.partition_lock(manager_.table_.PartitionOf(tag)),
      kExclusive);
  return Shared::CountWaiters(*local->request);
}

template class LockManager<ThisPlatform>;

}  // namespace lwsim::internal
