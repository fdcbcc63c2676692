// Shared buffers, as in July 2011: which page has which buffer, who has it
// pinned, and its locks. The pages' contents stay with their tables.
//
// A backend that misses cannot hold its partition's lock while it finds and
// cleans a victim. Meanwhile another may load the same page, or pin or dirty
// the victim. So it pins the victim, cleans it, locks both partitions, and
// only then looks again; if either has happened, it gives the victim up.

#ifndef LWSIM_LIB_ENGINE_BUFFER_POOL_H_
#define LWSIM_LIB_ENGINE_BUFFER_POOL_H_

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "engine/activity.h"
#include "engine/page.h"
#include "locks/lock_array.h"
#include "lwsim/device.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/xid.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The most buffers that one backend has pinned at once.
inline constexpr size_t kMaxPinsPerBackend = 8;

template <Platform P>
class BufferPool {
 public:
  using Id = uint32_t;
  class Backend;

  struct Options {
    size_t buffers;
    // So many are made ready at once; the rest, when first used.
    size_t expected_pages = 0;
    LockDesign freelist_lock = {};
    LockDesign mapping_lock = {};
    LockDesign io_lock = {};
    LockDesign content_lock = {};
    LockStats* stats = nullptr;
    Device<P>* device = nullptr;
    std::function<void(Lsn)> flush_wal = {};
  };

  // A pin: the page keeps its buffer for as long as this lives.
  class Buffer {
   public:
    Buffer(Buffer&& other) noexcept
        : owner_(std::exchange(other.owner_, nullptr)), id_(other.id_) {}
    Buffer& operator=(Buffer&& other) noexcept {
      std::swap(owner_, other.owner_);
      std::swap(id_, other.id_);
      return *this;
    }
    ~Buffer() {
      if (owner_ != nullptr) owner_->Unpin(id_);
    }

    LockRef<P> content() const { return owner_->pool_.content_locks_[id_]; }

    // Takes the content lock exclusively, if it is free and this is the only
    // pin.
    bool TryLockForCleanup() const;

    // Requires the content lock, exclusive. `lsn` is 0 for an unlogged change.
    void MarkDirty(Lsn lsn) const;
    // For a hint, which needs only the shared lock.
    void MarkHinted() const;

   private:
    friend Backend;
    Buffer(Backend* owner, Id id) : owner_(owner), id_(id) {}

    Backend* owner_;
    Id id_;
  };

  // One process, with its private pin counts.
  class Backend {
   public:
    Backend(BufferPool& pool, Activity& activity)
        : pool_(pool), activity_(activity) {}

    Buffer Read(PageId page);

   private:
    friend Buffer;
    struct PrivatePin {
      Id id = 0;
      uint32_t count = 0;
    };

    // Its entry for the buffer, or else a free one.
    PrivatePin& PinOf(Id id);
    // Returns whether the buffer's contents are valid.
    bool Pin(Id id);
    void Unpin(Id id);
    Id PinVictim();
    bool Clean(Id victim);
    Id Allocate(uint64_t page);

    BufferPool& pool_;
    Activity& activity_;
    std::array<PrivatePin, kMaxPinsPerBackend> pins_;
  };

  explicit BufferPool(const Options& options);

 private:
  static constexpr size_t kPartitions = 16;
  static constexpr uint8_t kMaxUsage = 5;

  struct alignas(kCacheLine) Descriptor {
    SpinLock<P> header_lock;  // Guards the rest.
    Plain<P, uint8_t> usage;
    Plain<P, bool> valid;
    Racy<P, bool> dirty;
    Plain<P, uint32_t> pins;
    Plain<P, Lsn> lsn;
  };

  // A buffer's entry in the mapping table, under its partition's lock. A link
  // is an id plus one, or 0.
  struct Entry {
    Plain<P, uint64_t> page;  // PageId::Bits, or 0.
    Plain<P, Id> next;
  };

  static size_t PartitionOf(uint64_t page) { return Mix(page) % kPartitions; }
  Plain<P, Id>& BucketOf(uint64_t page) const {
    return buckets_[Mix(page) & (buckets_.size() - 1)];
  }

  // These require the partitions' locks.
  std::optional<Id> Find(uint64_t page) const;
  void Remap(Id id, uint64_t page);
  // Requires BufFreelistLock.
  Id NextCandidate();
  void ReadIn(Id id);

  Device<P>* const device_;
  const std::function<void(Lsn)> flush_wal_;
  const LockArray<P> freelist_lock_;
  const LockArray<P> mapping_locks_;
  LockArray<P> io_locks_;
  LockArray<P> content_locks_;
  ZeroedArray<P, Descriptor> descriptors_;
  ZeroedArray<P, Entry> entries_;
  ZeroedArray<P, Plain<P, Id>> buckets_;

  // BufFreelistLock. The free list is the buffers from first_free_ on.
  alignas(kCacheLine) Plain<P, Id> first_free_;
  Plain<P, Id> clock_hand_;
};

template <Platform P>
using Buffer = typename BufferPool<P>::Buffer;

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_BUFFER_POOL_H_
