// Shared buffers: which page has which buffer, who has it pinned, and its
// locks. The pages' contents stay with their tables.
//
// A backend that misses cannot hold its partition's lock while it finds and
// cleans a victim. Meanwhile another may load the same page, or pin or dirty
// the victim. So it pins the victim, cleans it, locks both partitions, and
// only then looks again; if either has happened, it gives the victim up.

#ifndef LWSIM_LIB_ENGINE_BUFFER_BUFFER_POOL_H_
#define LWSIM_LIB_ENGINE_BUFFER_BUFFER_POOL_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "config/settings.h"
#include "engine/buffer/buffer_headers.h"
#include "engine/buffer/clock_sweep.h"
#include "engine/storage/activity.h"
#include "engine/storage/kernel_cache.h"
#include "engine/storage/page.h"
#include "locks/lock_array.h"
#include "lwsim/locks/spin_lock.h"
#include "lwsim/xid.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The most buffers that one backend has pinned at once, joins aside.
inline constexpr size_t kMaxPinsPerBackend = 8;

template <Platform P>
class BufferPool {
 public:
  using Id = BufferId;
  class Backend;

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
      if (owner_ != nullptr) owner_->UnpinBuffer(id_);
    }

    LockRef<P> content() const { return owner_->pool_.content_locks_[id_]; }

    // ConditionalLockBufferForCleanup: takes the content lock exclusively, if
    // it is free and this is the only pin.
    bool TryLockForCleanup() const;

    // MarkBufferDirty and PageSetLSN. Requires the content lock, exclusive.
    // `lsn` is 0 for an unlogged change.
    void MarkDirty(Lsn lsn) const;
    // MarkBufferDirtyHint, which needs only the shared lock.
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

    // ReadBuffer.
    Buffer Read(PageId page);
    // ReadBuffer(P_NEW), for a page that is being added to its relation.
    Buffer ReadNew(PageId page);
    // Before a run: gives it a buffer, as if it had been read long ago.
    void Prewarm(PageId page);

    // SyncOneBuffer, for background processes: writes the buffer if it is dirty
    // and `wanted` accepts its state. Returns that state, with `dirty` only if
    // it wrote.
    BufferState WriteIf(Id id, bool (*wanted)(BufferState));
    PageId last_written() const { return last_written_; }

   private:
    friend Buffer;
    struct PrivatePin {
      Id id = 0;
      uint32_t count = 0;
    };

    // GetPrivateRefCountEntry: its entry for the buffer, or else a free one.
    PrivatePin& PinOf(Id id);
    // Returns whether the buffer's contents are valid.
    [[gnu::flatten]] bool PinBuffer(Id id);
    void UnpinBuffer(Id id);
    // Requires a pin and the content lock. Returns whether it was still dirty.
    bool FlushBuffer(Id id);
    // Writes it if it is dirty. Returns false if its content lock is busy.
    bool CleanVictim(Id victim);
    // Returns the page's buffer, pinned but perhaps not yet valid.
    Id BufferAlloc(uint64_t page);

    BufferPool& pool_;
    Activity& activity_;
    PageId last_written_{};
    std::vector<PrivatePin> pins_ = std::vector<PrivatePin>(kMaxPinsPerBackend);
  };

  // Using more than `expected_pages` buffers costs a little simulated time.
  BufferPool(const Settings& settings, size_t expected_pages,
             const LockChoices& locks, KernelCache<P>& kernel,
             std::function<void(Lsn)> flush_wal);

  size_t size() const { return headers_.size(); }
  ClockSweep<P>& sweep() { return sweep_; }

  // BufferSync's first pass: sets in_checkpoint on the dirty buffers, and
  // returns them, in the order of their pages if `sorted`.
  std::vector<Id> MarkForCheckpoint(bool sorted);

 private:
  // A buffer's entry in the mapping table, under its partition's lock. A link
  // is an id plus one, or 0.
  struct Entry {
    Racy<P, uint64_t> page;  // PageId::Bits, or 0. A checkpoint sorts by it.
    Plain<P, Id> next;
  };

  size_t PartitionOf(uint64_t page) const {
    return Mix(page) & (partitions_ - 1);
  }
  Plain<P, Id>& BucketOf(uint64_t page) const {
    return buckets_[Mix(page) & (buckets_.size() - 1)];
  }

  // These require the partitions' locks.
  std::optional<Id> BufTableLookup(uint64_t page) const;
  // BufTableDelete of its old page, and BufTableInsert of the new one.
  void Remap(Id id, uint64_t page);

  // Call before a buffer below `count` is used.
  void BuildLocksUpTo(size_t count);
  void ConstructLocksUpTo(size_t count);
  Hold<LockRef<P>> HoldIo(Id id) const;
  void ReadIn(Id id, PageId page, Activity& activity);
  // ForwardSyncRequest: tells the checkpointer of a file that a backend has
  // written.
  void RequestSync() const { const Hold hold(sync_queue_lock_[0], kExclusive); }

  KernelCache<P>& kernel_;
  const std::function<void(Lsn)> flush_wal_;
  const size_t partitions_;  // A power of two.
  // Before 8.1 one exclusive lock covered the table and every header.
  const bool has_header_locks_;
  const BufferHeaders<P> headers_;
  ClockSweep<P> sweep_;
  const LockArray<P> mapping_locks_;
  LockArray<P> io_locks_;
  LockArray<P> content_locks_;
  const LockArray<P> sync_queue_lock_;
  ZeroedArray<P, Entry> entries_;
  ZeroedArray<P, Plain<P, Id>> buckets_;

  // All the buffers that have been used are below both counts. The first is the
  // model's: a checkpoint visits so many. The second is of the locks that take
  // the host's memory, and no simulated time depends on it.
  std::atomic<size_t> built_{0};
  alignas(kCacheLine) SpinLock<P> build_lock_;
  std::atomic<size_t> constructed_{0};
  std::mutex construct_mutex_;  // No fiber switches while it holds this.
};

template <Platform P>
using Buffer = typename BufferPool<P>::Buffer;

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_BUFFER_BUFFER_POOL_H_
