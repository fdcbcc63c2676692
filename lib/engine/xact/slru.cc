#include "engine/xact/slru.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "platform/instantiate.h"
#include "platform/read_batch.h"
#include "stats/client_clock.h"

namespace lwsim::internal {
namespace {

// A LockStats has only so many columns. Past these, locks are counted together.
size_t ColumnsFor(const SlruKind& kind) {
  return kind.control_lock.index == kClogControlLock.index ? 128 : 32;
}

}  // namespace

template <Platform P>
Slru<P>::Slru(const SlruKind& kind, const SlruParts<P>& parts)
    : Slru(kind, parts,
           static_cast<size_t>(parts.settings.*kind.size) / kPageSize) {}

template <Platform P>
Slru<P>::Slru(const SlruKind& kind, const SlruParts<P>& parts, size_t slots)
    : entries_per_page_(kind.entries_per_page),
      banks_(parts.settings.slru_banks
                 ? static_cast<uint32_t>(slots / kBankSlots)
                 : 1),
      slots_per_bank_(static_cast<uint32_t>(slots / banks_)),
      skips_busy_victims_(parts.settings.slru_skip_busy),
      is_durable_(kind.is_durable),
      defers_sync_(parts.settings.slru_defer_sync),
      flush_wal_(parts.flush_wal),
      device_(Device<P>::Share(parts.device)),
      bank_locks_(kind.control_lock, parts.locks,
                  {.size = banks_, .as_class = banks_ > ColumnsFor(kind) / 2}),
      io_locks_(kind.io_lock, parts.locks,
                {.size = slots, .as_class = slots > ColumnsFor(kind)}),
      pages_(slots, kind.io_lock.name),
      states_(slots, kind.control_lock.name),
      numbers_(slots, kind.control_lock.name),
      dirty_(slots, kind.control_lock.name),
      last_used_(slots, kind.control_lock.name),
      stored_({.limit = (uint64_t{1} << 32) / entries_per_page_ + 1},
              "stored SLRU pages") {
  if (parts.settings.slru_banks)
    bank_clocks_.emplace(banks_, kind.control_lock.name);
}

template <Platform P>
void Slru<P>::ZeroPage(uint32_t number, const std::function<void()>& logged) {
  const Hold hold(bank_locks_[BankOfPage(number)], kExclusive);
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
  for (size_t bank = 0, slot = 0; bank < banks_; ++bank) {
    const Hold hold(bank_locks_[bank], kExclusive);
    for (const size_t end = slot + slots_per_bank_; slot < end; ++slot) {
      if (WriteOut(slot, /*for_checkpoint=*/true)) ++written;
    }
  }
  // The loop has waited out the writes that were in progress, and the bank
  // locks order their additions before this.
  if (defers_sync_) written += deferred_.exchange(0, std::memory_order_relaxed);
  if (written > 0 && is_durable_ && device_ != nullptr) {
    device_->Sync(written * kPageSize);
  }
}

template <Platform P>
bool Slru<P>::CleanOldest() {
  for (size_t bank = 0; bank < banks_; ++bank) {
    const Hold hold(bank_locks_[bank], kExclusive);
    if (const std::optional<size_t> slot = OldestDirty(bank)) {
      return WriteOut(*slot, /*for_checkpoint=*/false);
    }
  }
  return false;
}

template <Platform P>
std::optional<size_t> Slru<P>::Find(uint32_t number) const {
  const size_t first = size_t{BankOfPage(number)} * slots_per_bank_;
  ReadBatch<P> reads(Fields::kStable);
  for (size_t slot = first, end = first + slots_per_bank_; slot < end; ++slot) {
    if (reads.Get(numbers_[slot]) == number &&
        reads.Get(states_[slot], 1) != SlotState::kEmpty) {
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
  Racy<P, uint32_t>& clock = ClockOf(BankOfSlot(slot));
  const uint32_t now = clock.get();
  if (last_used_[slot].get() == now) return;
  clock.set(now + 1);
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
    const size_t victim = ChooseVictim(BankOfPage(number));
    const SlotState state = states_[victim].get();
    if (state == SlotState::kEmpty) return victim;
    if (state != SlotState::kValid) {
      WaitForIo(victim);
    } else if (!WriteOut(victim, /*for_checkpoint=*/false)) {
      return victim;
    }
  }
}

// SlruSelectLRUPage. In 2011 the oldest slot is chosen even if it is busy, so
// backends that miss together queue on one slot.
template <Platform P>
size_t Slru<P>::ChooseVictim(size_t bank) {
  const uint32_t now = ClockOf(bank).get();
  ClockOf(bank).set(now + 1);
  const size_t first = bank * slots_per_bank_;
  const size_t end = first + slots_per_bank_;
  size_t victim = first;
  std::pair victim_rank(false, -1);
  bool is_clock_behind = false;  // Racing readers can set it back.
  {
    ReadBatch<P> reads(Fields::kStable);
    const auto first_entry = [&](size_t slot) {
      return reads.Get(numbers_[slot]) * entries_per_page_ + kFirstNormalXid;
    };
    for (size_t slot = first; slot < end; ++slot) {
      const SlotState state = reads.Get(states_[slot], 1);
      if (state == SlotState::kEmpty) return slot;
      const auto age =
          static_cast<int32_t>(now - reads.Get(last_used_[slot], 2));
      is_clock_behind |= age < 0;
      if (reads.Get(numbers_[slot]) == reads.Get(latest_number_, 3)) continue;
      const std::pair rank(skips_busy_victims_ && state == SlotState::kValid,
                           std::max(age, 0));
      if (rank > victim_rank ||
          (rank == victim_rank &&
           XidPrecedes(first_entry(slot), first_entry(victim)))) {
        victim = slot;
        victim_rank = rank;
      }
    }
  }
  for (size_t slot = first; is_clock_behind && slot < end; ++slot) {
    if (static_cast<int32_t>(now - last_used_[slot].get()) < 0)
      last_used_[slot].set(now);
  }
  return victim;
}

template <Platform P>
std::optional<size_t> Slru<P>::OldestDirty(size_t bank) {
  const uint32_t now = ClockOf(bank).get();
  const size_t first = bank * slots_per_bank_;
  std::optional<size_t> oldest;
  int32_t oldest_age = 0;
  for (size_t slot = first; slot < first + slots_per_bank_; ++slot) {
    if (!dirty_[slot].get() || states_[slot].get() != SlotState::kValid ||
        numbers_[slot].get() == latest_number_.get()) {
      continue;
    }
    const auto age = static_cast<int32_t>(now - last_used_[slot].get());
    if (!oldest || age > oldest_age) {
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
  // Mark it now, or the next backend to miss would choose this slot too.
  MarkUsed(slot);
  bank_locks_[BankOfSlot(slot)].Unlock(kExclusive);

  if (device_ != nullptr)
    InState<P>(WaitEvent::kSlruRead, [&] { device_->Copy(kPageSize); });
  P::NoteWrite(&page, sizeof(page));
  std::memset(static_cast<void*>(&page), 0, sizeof(page));
  if (stored_.HasRoomFor(number)) {
    std::memcpy(static_cast<void*>(page.bytes.data()), stored_[number].data(),
                kPageSize);
  }

  bank_locks_[BankOfSlot(slot)].Lock(kExclusive);
  states_[slot].set(SlotState::kValid);
}

// Returns false, without dropping the control lock, if the slot is clean.
template <Platform P>
bool Slru<P>::WriteOut(size_t slot, bool for_checkpoint) {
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
  bank_locks_[BankOfSlot(slot)].Unlock(kExclusive);

  Lsn latest = 0;
  for (const auto& lsn : page.group_lsns) latest = std::max(latest, lsn.get());
  if (latest != 0 && flush_wal_) flush_wal_(latest);
  if (stored_.HasRoomFor(number)) stored_[number] = copy;
  if (device_ != nullptr)
    InState<P>(WaitEvent::kSlruWrite, [&] { device_->Copy(kPageSize); });
  if (device_ != nullptr && is_durable_ && !for_checkpoint) {
    if (defers_sync_) {
      deferred_.fetch_add(1, std::memory_order_relaxed);
    } else {
      InState<P>(WaitEvent::kSlruSync, [&] { device_->Sync(kPageSize); });
    }
  }

  bank_locks_[BankOfSlot(slot)].Lock(kExclusive);
  states_[slot].set(SlotState::kValid);
  return true;
}

template <Platform P>
void Slru<P>::WaitForIo(size_t slot) {
  bank_locks_[BankOfSlot(slot)].Unlock(kExclusive);
  { const Hold io(io_locks_[slot], kShared); }
  bank_locks_[BankOfSlot(slot)].Lock(kExclusive);
}

template class Slru<ThisPlatform>;

}  // namespace lwsim::internal
