#include "engine/buffer_pool.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "platform/instantiate.h"

namespace lwsim::internal {

template <Platform P>
BufferPool<P>::BufferPool(const Options& options)
    : device_(options.device),
      flush_wal_(options.flush_wal),
      freelist_lock_(kBufFreelistLock, options.freelist_lock, options.stats),
      mapping_locks_(kBufferMappingLock, options.mapping_lock, options.stats,
                     {.size = kPartitions}),
      io_locks_(kBufferIoLock, options.io_lock, options.stats,
                {.size = options.buffers, .as_class = true, .lazy = true}),
      content_locks_(kBufferContentLock, options.content_lock, options.stats,
                     {.size = options.buffers, .as_class = true, .lazy = true}),
      descriptors_(options.buffers, "buffer headers"),
      entries_(options.buffers, "buffer table"),
      buckets_(std::bit_ceil(
                   std::clamp(options.buffers, kPartitions, size_t{1} << 24)),
               "buffer table") {
  const size_t ready = std::min(options.buffers, options.expected_pages);
  io_locks_.BuildUpTo(ready);
  content_locks_.BuildUpTo(ready);
  descriptors_.Prefault(ready);
  entries_.Prefault(ready);
  buckets_.Prefault(buckets_.size());
  P::Label(&first_free_, kCacheLine, "clock hand");
}

template <Platform P>
std::optional<typename BufferPool<P>::Id> BufferPool<P>::Find(
    uint64_t page) const {
  for (Id link = BucketOf(page).get(); link != 0;
       link = entries_[link - 1].next.get()) {
    if (entries_[link - 1].page.get() == page) return link - 1;
  }
  return std::nullopt;
}

template <Platform P>
void BufferPool<P>::Remap(Id id, uint64_t page) {
  Entry& entry = entries_[id];
  if (const uint64_t old_page = entry.page.get(); old_page != 0) {
    Plain<P, Id>* link = &BucketOf(old_page);
    for (Id other; (other = link->get()) != id + 1;
         link = &entries_[other - 1].next) {
      if (other == 0) P::Fail("BufferPool: a buffer has left the table");
    }
    link->set(entry.next.get());
  }
  entry.page.set(page);
  entry.next.set(BucketOf(page).get());
  BucketOf(page).set(id + 1);
}

template <Platform P>
typename BufferPool<P>::Id BufferPool<P>::NextCandidate() {
  if (const Id id = first_free_.get(); id < descriptors_.size()) {
    first_free_.set(id + 1);
    io_locks_.BuildUpTo(id + 1);
    content_locks_.BuildUpTo(id + 1);
    return id;
  }
  const Id id = clock_hand_.get();
  clock_hand_.set(id + 1 < descriptors_.size() ? id + 1 : 0);
  return id;
}

// Whoever gets the I/O lock first reads; the others find the page valid.
template <Platform P>
void BufferPool<P>::ReadIn(Id id) {
  Descriptor& buffer = descriptors_[id];
  const Hold io(io_locks_[id], kExclusive);
  if (const std::lock_guard guard(buffer.header_lock); buffer.valid.get()) {
    return;
  }
  if (device_ != nullptr) device_->Copy(kPageSize);
  const std::lock_guard guard(buffer.header_lock);
  buffer.valid.set(true);
}

template <Platform P>
typename BufferPool<P>::Buffer BufferPool<P>::Backend::Read(PageId page) {
  std::optional<Id> id;
  {
    const Hold hold(pool_.mapping_locks_[PartitionOf(page.Bits())], kShared);
    id = pool_.Find(page.Bits());
    // Pinned before the partition is released, or it could be evicted.
    if (id && Pin(*id)) return Buffer(this, *id);
  }
  if (!id) id = Allocate(page.Bits());
  pool_.ReadIn(*id);
  return Buffer(this, *id);
}

template <Platform P>
typename BufferPool<P>::Backend::PrivatePin& BufferPool<P>::Backend::PinOf(
    Id id) {
  PrivatePin* free = nullptr;
  for (PrivatePin& pin : pins_) {
    if (pin.count == 0) {
      free = &pin;
    } else if (pin.id == id) {
      return pin;
    }
  }
  if (free == nullptr) P::Fail("BufferPool: a backend has too many pins");
  free->id = id;
  return *free;
}

template <Platform P>
bool BufferPool<P>::Backend::Pin(Id id) {
  if (PinOf(id).count++ > 0) return true;
  Descriptor& buffer = pool_.descriptors_[id];
  const std::lock_guard guard(buffer.header_lock);
  buffer.pins.set(buffer.pins.get() + 1);
  if (const uint8_t usage = buffer.usage.get(); usage < kMaxUsage) {
    buffer.usage.set(static_cast<uint8_t>(usage + 1));
  }
  return buffer.valid.get();
}

template <Platform P>
void BufferPool<P>::Backend::Unpin(Id id) {
  if (--PinOf(id).count > 0) return;
  Descriptor& buffer = pool_.descriptors_[id];
  const std::lock_guard guard(buffer.header_lock);
  buffer.pins.set(buffer.pins.get() - 1);
}

// Ends, because there are more buffers than all the backends can pin.
template <Platform P>
typename BufferPool<P>::Id BufferPool<P>::Backend::PinVictim() {
  const Hold hold(pool_.freelist_lock_[0], kExclusive);
  for (;;) {
    const Id id = pool_.NextCandidate();
    Descriptor& buffer = pool_.descriptors_[id];
    const std::lock_guard guard(buffer.header_lock);
    if (buffer.pins.get() != 0) continue;
    if (const uint8_t usage = buffer.usage.get(); usage > 0) {
      buffer.usage.set(static_cast<uint8_t>(usage - 1));
      continue;
    }
    buffer.pins.set(1);
    PinOf(id).count = 1;
    return id;
  }
}

template <Platform P>
bool BufferPool<P>::Backend::Clean(Id victim) {
  Descriptor& buffer = pool_.descriptors_[victim];
  if (!buffer.dirty.get()) return true;
  // Waiting could deadlock: we may hold a content lock that its holder wants.
  const LockRef<P> content = pool_.content_locks_[victim];
  if (!content.TryLock(kShared)) return false;
  {
    const Hold io(pool_.io_locks_[victim], kExclusive);
    Lsn lsn = 0;
    {
      const std::lock_guard guard(buffer.header_lock);
      buffer.dirty.set(false);
      lsn = buffer.lsn.get();
    }
    if (lsn != 0 && pool_.flush_wal_) pool_.flush_wal_(lsn);
    if (pool_.device_ != nullptr) pool_.device_->Copy(kPageSize);
  }
  content.Unlock(kShared);
  ++activity_.buffer_writes;
  return true;
}

// Returns the page's buffer, pinned but perhaps not yet valid.
template <Platform P>
typename BufferPool<P>::Id BufferPool<P>::Backend::Allocate(uint64_t page) {
  for (;;) {
    const Id victim = PinVictim();
    const Buffer victim_pin(this, victim);
    if (!Clean(victim)) continue;

    const uint64_t old_page = pool_.entries_[victim].page.get();
    const size_t ours = PartitionOf(page);
    const size_t theirs = old_page != 0 ? PartitionOf(old_page) : ours;
    const Hold lower(pool_.mapping_locks_[std::min(ours, theirs)], kExclusive);
    std::optional<Hold<LockRef<P>>> upper;
    if (ours != theirs) {
      upper.emplace(pool_.mapping_locks_[std::max(ours, theirs)], kExclusive);
    }
    if (const std::optional<Id> loaded = pool_.Find(page)) {
      Pin(*loaded);
      return *loaded;
    }
    Descriptor& buffer = pool_.descriptors_[victim];
    {
      const std::lock_guard guard(buffer.header_lock);
      if (buffer.pins.get() != 1 || buffer.dirty.get()) continue;
      buffer.valid.set(false);
      buffer.usage.set(1);
      buffer.lsn.set(0);
    }
    pool_.Remap(victim, page);
    Pin(victim);
    ++activity_.buffer_misses;
    return victim;
  }
}

template <Platform P>
bool BufferPool<P>::Buffer::TryLockForCleanup() const {
  if (owner_->PinOf(id_).count != 1 || !content().TryLock(kExclusive)) {
    return false;
  }
  Descriptor& buffer = owner_->pool_.descriptors_[id_];
  if (const std::lock_guard guard(buffer.header_lock); buffer.pins.get() == 1) {
    return true;
  }
  content().Unlock(kExclusive);
  return false;
}

template <Platform P>
void BufferPool<P>::Buffer::MarkDirty(Lsn lsn) const {
  Descriptor& buffer = owner_->pool_.descriptors_[id_];
  const std::lock_guard guard(buffer.header_lock);
  buffer.dirty.set(true);
  if (lsn != 0) buffer.lsn.set(lsn);
}

template <Platform P>
void BufferPool<P>::Buffer::MarkHinted() const {
  if (!owner_->pool_.descriptors_[id_].dirty.get()) MarkDirty(0);
}

template class BufferPool<ThisPlatform>;

}  // namespace lwsim::internal
