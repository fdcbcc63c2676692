#include "engine/slru.h"

#include <algorithm>
#include <cstring>

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
Slru<P>::Slru(const Options& options)
    : xids_per_page_(options.xids_per_page),
      flush_wal_(options.flush_wal),
      device_(options.device),
      control_lock_(options.control_kind, options.control_lock, options.stats),
      // Past 32 slots, ids of their own would run into the next lock's.
      io_locks_(options.io_kind, options.io_lock, options.stats,
                {.size = options.slots, .as_class = options.slots > 32}),
      pages_(options.slots, options.io_kind.name),
      states_(options.slots, options.control_kind.name),
      numbers_(options.slots, options.control_kind.name),
      dirty_(options.slots, options.control_kind.name),
      last_used_(options.slots, options.control_kind.name) {
  if (options.durable) {
    stored_.emplace((uint64_t{1} << 32) / xids_per_page_, "stored SLRU pages");
  }
}

template <Platform P>
void Slru<P>::Extend(Xid xid, const std::function<void()>& logged) {
  if (xid % xids_per_page_ != 0 && xid != kFirstNormalXid) return;
  const uint32_t number = xid / xids_per_page_;
  const Hold hold(control_lock_[0], kExclusive);
  size_t slot = FindOrEvict(number);
  // The page can be resident already, and in transit, only after wraparound.
  while (states_[slot].get() == SlotState::kReading ||
         states_[slot].get() == SlotState::kWriting) {
    WaitForIo(slot);
    slot = FindOrEvict(number);
  }
  numbers_[slot].set(number);
  states_[slot].set(SlotState::kValid);
  dirty_[slot].set(true);
  MarkUsed(slot);
  P::NoteWrite(&pages_[slot], sizeof(Page));
  std::memset(static_cast<void*>(&pages_[slot]), 0, sizeof(Page));
  latest_number_.set(number);
  if (logged) logged();
}

template <Platform P>
void Slru<P>::Flush() {
  uint64_t written = 0;
  {
    const Hold hold(control_lock_[0], kExclusive);
    for (size_t slot = 0; slot < pages_.size(); ++slot) {
      if (WriteOut(slot, /*sync=*/false)) written += kPageSize;
    }
  }
  if (written > 0 && stored_ && device_ != nullptr) device_->Sync(written);
}

template <Platform P>
bool Slru<P>::CleanOldest() {
  const Hold hold(control_lock_[0], kExclusive);
  const size_t slot = LeastRecentlyUsed();
  return WriteOut(slot, /*sync=*/true);
}

template <Platform P>
std::optional<size_t> Slru<P>::Find(uint32_t number) const {
  for (size_t slot = 0; slot < pages_.size(); ++slot) {
    if (numbers_[slot].get() == number &&
        states_[slot].get() != SlotState::kEmpty) {
      return slot;
    }
  }
  return std::nullopt;
}

template <Platform P>
const typename Slru<P>::Page* Slru<P>::FindReadable(uint32_t number) {
  const std::optional<size_t> slot = Find(number);
  if (!slot || states_[*slot].get() == SlotState::kReading) return nullptr;
  MarkUsed(*slot);
  return &pages_[*slot];
}

template <Platform P>
void Slru<P>::MarkUsed(size_t slot) {
  // The test keeps repeated hits on one page from writing shared memory.
  const uint32_t now = clock_.get();
  if (last_used_[slot].get() == now) return;
  clock_.set(now + 1);
  last_used_[slot].set(now + 1);
}

template <Platform P>
size_t Slru<P>::Load(uint32_t number, bool during_write) {
  for (;;) {
    const size_t slot = FindOrEvict(number);
    const SlotState state = states_[slot].get();
    if (state == SlotState::kEmpty || numbers_[slot].get() != number) {
      ReadIn(slot, number);
    } else if (state == SlotState::kReading ||
               (state == SlotState::kWriting && !during_write)) {
      WaitForIo(slot);
      continue;
    }
    MarkUsed(slot);
    return slot;
  }
}

// Returns the page's slot, or else one that is empty, or valid and clean.
template <Platform P>
size_t Slru<P>::FindOrEvict(uint32_t number) {
  for (;;) {
    if (const std::optional<size_t> slot = Find(number)) return *slot;
    // The oldest slot is chosen even if it is busy, so backends that miss
    // together queue on one slot.
    const size_t victim = LeastRecentlyUsed();
    const SlotState state = states_[victim].get();
    if (state == SlotState::kEmpty) return victim;
    if (state != SlotState::kValid) {
      WaitForIo(victim);
    } else if (!WriteOut(victim, /*sync=*/true)) {
      return victim;
    }
  }
}

template <Platform P>
size_t Slru<P>::LeastRecentlyUsed() {
  const uint32_t now = clock_.get();
  clock_.set(now + 1);
  const auto first_xid = [this](size_t slot) {
    return numbers_[slot].get() * xids_per_page_ + kFirstNormalXid;
  };
  size_t oldest = 0;
  int32_t oldest_age = -1;
  for (size_t slot = 0; slot < pages_.size(); ++slot) {
    if (states_[slot].get() == SlotState::kEmpty) return slot;
    auto age = static_cast<int32_t>(now - last_used_[slot].get());
    if (age < 0) {  // Racing readers have set the clock back.
      last_used_[slot].set(now);
      age = 0;
    }
    if (numbers_[slot].get() == latest_number_.get()) continue;
    if (age > oldest_age || (age == oldest_age &&
                             XidPrecedes(first_xid(slot), first_xid(oldest)))) {
      oldest = slot;
      oldest_age = age;
    }
  }
  return oldest;
}

template <Platform P>
void Slru<P>::ReadIn(size_t slot, uint32_t number) {
  Page& page = pages_[slot];
  numbers_[slot].set(number);
  states_[slot].set(SlotState::kReading);
  const Hold io(io_locks_[slot], kExclusive);
  // Or the next backend to miss would choose this slot too.
  MarkUsed(slot);
  control_lock_[0].Unlock(kExclusive);

  if (device_ != nullptr) device_->Copy(kPageSize);
  P::NoteWrite(&page, sizeof(page));
  std::memset(static_cast<void*>(&page), 0, sizeof(page));
  if (stored_) {
    std::memcpy(static_cast<void*>(page.bytes.data()),
                (*stored_)[number].data(), kPageSize);
  }

  control_lock_[0].Lock(kExclusive);
  states_[slot].set(SlotState::kValid);
}

// Returns false, without dropping the control lock, if the slot is clean.
template <Platform P>
bool Slru<P>::WriteOut(size_t slot, bool sync) {
  const uint32_t number = numbers_[slot].get();
  while (states_[slot].get() == SlotState::kWriting &&
         numbers_[slot].get() == number) {
    WaitForIo(slot);
  }
  if (!dirty_[slot].get() || numbers_[slot].get() != number ||
      states_[slot].get() != SlotState::kValid) {
    return false;
  }
  states_[slot].set(SlotState::kWriting);
  dirty_[slot].set(false);  // A change during the write sets it again.
  const Hold io(io_locks_[slot], kExclusive);

  // The server writes straight from the slot, racing with such changes.
  const Page& page = pages_[slot];
  std::array<uint8_t, kPageSize> copy;
  P::NoteRead(page.bytes.data(), kPageSize);
  std::memcpy(copy.data(), page.bytes.data(), kPageSize);
  control_lock_[0].Unlock(kExclusive);

  Lsn latest = 0;
  for (const auto& lsn : page.group_lsns) latest = std::max(latest, lsn.get());
  if (latest != 0 && flush_wal_) flush_wal_(latest);
  if (stored_) (*stored_)[number] = copy;
  if (device_ != nullptr) {
    device_->Copy(kPageSize);
    if (sync && stored_) device_->Sync(kPageSize);
  }

  control_lock_[0].Lock(kExclusive);
  states_[slot].set(SlotState::kValid);
  return true;
}

template <Platform P>
void Slru<P>::WaitForIo(size_t slot) {
  control_lock_[0].Unlock(kExclusive);
  { const Hold io(io_locks_[slot], kShared); }
  control_lock_[0].Lock(kExclusive);
}

template class Slru<ThisPlatform>;

}  // namespace lwsim::internal
