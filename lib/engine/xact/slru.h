// PostgreSQL's "simple LRU" page cache.
//
// One control lock guards all the slots, so it cannot be held across I/O. But
// once it is dropped, another backend may want the page that is in transit, or
// the slot. So:
//
//  1. The initiator marks the slot as reading or writing and takes the slot's
//     I/O lock, both under the control lock. It drops the control lock for the
//     transfer, retakes it, marks the slot valid, and only then drops the I/O
//     lock.
//  2. Anyone who needs that slot drops the control lock, passes through the
//     I/O lock, retakes the control lock and looks at everything afresh.
//
// From 17 the slots are in banks, each such a cache with its own control lock,
// and a page can be in only one. Before, all the slots are one bank.

#ifndef LWSIM_LIB_ENGINE_XACT_SLRU_H_
#define LWSIM_LIB_ENGINE_XACT_SLRU_H_

#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>

#include "config/slru_table.h"
#include "engine/storage/page.h"
#include "locks/lock_array.h"
#include "lwsim/device.h"
#include "lwsim/xid.h"
#include "platform/growing_array.h"
#include "platform/memory.h"

namespace lwsim::internal {

// What an SLRU is built from: by a server, or out of ClogOptions, which
// describes the last three.
template <Platform P>
struct SlruParts {
  const Settings& settings;
  const LockChoices& locks;
  Device<P>* device;
  std::function<void(Lsn)> flush_wal = {};
  std::function<void()> log_new_page = {};
};

// Entries have 32-bit numbers, and the pages wrap around with them.
template <Platform P>
class Slru {
 public:
  static constexpr size_t kLsnGroupsPerPage = 1024;
  static constexpr size_t kBankSlots = 16;

  struct Page {
    uint32_t WordAt(size_t index) const {
      uint32_t word = 0;
      P::NoteRead(&bytes[4 * index], sizeof(word));
      std::memcpy(&word, static_cast<const void*>(&bytes[4 * index]),
                  sizeof(word));
      return word;
    }
    void SetWord(size_t index, uint32_t word) {
      P::NoteWrite(&bytes[4 * index], sizeof(word));
      std::memcpy(static_cast<void*>(&bytes[4 * index]), &word, sizeof(word));
    }

    std::array<Plain<P, uint8_t>, kPageSize> bytes;
    // WAL must be flushed to the greatest of these before the page is written.
    // They are not stored with it.
    std::array<Plain<P, Lsn>, kLsnGroupsPerPage> group_lsns;
  };

  // With banks, the kind's size must be a multiple of kBankSlots pages.
  Slru(const SlruKind& kind, const SlruParts<P>& parts);

  uint32_t PageOf(uint32_t entry) const { return entry / entries_per_page_; }
  size_t PlaceOf(uint32_t entry) const { return entry % entries_per_page_; }
  bool BeginsPage(uint32_t entry) const {
    return entry % entries_per_page_ == 0;
  }

  // Required before a page is changed, or eviction forgets the change. It may
  // throw std::bad_alloc, which an eviction cannot afford to.
  void MakeRoomFor(uint32_t number) const { stored_.MakeRoomFor(number); }

  // SimpleLruZeroPage: makes it a dirty page of zeros and the latest, and calls
  // `logged` under the control lock.
  void ZeroPage(uint32_t number, const std::function<void()>& logged = {});

  // SimpleLruReadPage_ReadOnly: calls read(page) under the control lock: shared
  // if the page is resident, otherwise exclusive.
  template <class Reader>
  void Read(uint32_t number, Reader read) {
    const LockRef<P> lock = bank_locks_[BankOfPage(number)];
    {
      const Hold hold(lock, kShared);
      if (const Page* page = FindReadable(number)) return read(*page);
    }
    const Hold hold(lock, kExclusive);
    read(pages_[Load(number, /*during_write=*/true)]);
  }

  // SimpleLruReadPage, and then write(page). Requires its bank's control lock,
  // exclusive, and may drop it meanwhile. A change that carries an LSN waits
  // for a write in progress, whose WAL flush did not cover it.
  template <class Writer>
  void Change(uint32_t number, bool carries_lsn, Writer write) {
    const size_t slot = Load(number, !carries_lsn);
    write(pages_[slot]);
    dirty_[slot].set(true);
  }

  // The same without the change, for readers who take the lock exclusively.
  const Page& ReadExclusively(uint32_t number) {
    return pages_[Load(number, /*during_write=*/true)];
  }

  LockRef<P> LockOf(uint32_t number) const {
    return bank_locks_[BankOfPage(number)];
  }
  const LockArray<P>& bank_locks() const { return bank_locks_; }
  uint32_t BankOfPage(uint32_t number) const {
    return banks_ == 1 ? 0 : number % banks_;
  }

  // SimpleLruWriteAll: writes every dirty page, and then syncs once.
  void Flush();

  // See Clog::CleanOldest.
  bool CleanOldest();

 private:
  Slru(const SlruKind& kind, const SlruParts<P>& parts, size_t slots);

  enum class SlotState : uint8_t { kEmpty, kReading, kValid, kWriting };

  size_t BankOfSlot(size_t slot) const {
    return banks_ == 1 ? 0 : slot / kBankSlots;
  }
  Racy<P, uint32_t>& ClockOf(size_t bank) {
    return bank_clocks_ ? (*bank_clocks_)[bank] : clock_;
  }

  // These require the bank's control lock; all but the first three, exclusive.
  // Those that may do I/O drop it meanwhile.
  std::optional<size_t> Find(uint32_t number) const;
  [[gnu::flatten]] const Page* FindReadable(uint32_t number);
  void MarkUsed(size_t slot);
  size_t Load(uint32_t number, bool during_write);
  size_t FindOrEvict(uint32_t number);
  size_t ChooseVictim(size_t bank);
  std::optional<size_t> OldestDirty(size_t bank);
  void ReadIn(size_t slot, uint32_t number);
  bool WriteOut(size_t slot, bool for_checkpoint);
  void WaitForIo(size_t slot);

  const uint32_t entries_per_page_;
  const uint32_t banks_;
  const uint32_t slots_per_bank_;
  const bool skips_busy_victims_;
  const bool is_durable_;
  const bool defers_sync_;
  const std::function<void(Lsn)> flush_wal_;
  const std::unique_ptr<Device<P>> device_;
  const LockArray<P> bank_locks_;
  const LockArray<P> io_locks_;

  // By slot, in parallel arrays as in the server.
  const ZeroedArray<P, Page> pages_;
  const ObjectArray<P, Plain<P, SlotState>> states_;
  const ObjectArray<P, Plain<P, uint32_t>> numbers_;
  const ObjectArray<P, Plain<P, bool>> dirty_;
  // Readers update these under the shared lock. A lost update only makes for a
  // worse victim.
  const ObjectArray<P, Racy<P, uint32_t>> last_used_;
  // The files, by page number.
  const GrowingArray<P, std::array<uint8_t, kPageSize>, 7> stored_;
  // One LRU counter for each bank, unpadded as in the server. Without banks,
  // clock_ serves all the slots.
  std::optional<ObjectArray<P, Racy<P, uint32_t>>> bank_clocks_;
  alignas(kCacheLine) Racy<P, uint32_t> clock_;
  // Set under the lock of that page's bank, which is the only one that could
  // evict it. Other banks may read an earlier value.
  Racy<P, uint32_t> latest_number_;
  // Pages that were written, and left for Flush to sync.
  Atomic<P, uint64_t> deferred_{0};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_SLRU_H_
