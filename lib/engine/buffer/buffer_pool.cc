#include "engine/buffer/buffer_pool.h"

#include <algorithm>
#include <bit>
#include <mutex>

#include "platform/instantiate.h"
#include "platform/untimed.h"
#include "stats/client_clock.h"

namespace lwsim::internal {

template <Platform P>
BufferPool<P>::BufferPool(const Settings& settings, size_t expected_pages,
                          const LockChoices& locks, KernelCache<P>& kernel,
                          std::function<void(Lsn)> flush_wal)
    : kernel_(kernel),
      flush_wal_(std::move(flush_wal)),
      partitions_(static_cast<size_t>(settings.buffer_partitions)),
      has_header_locks_(settings.buffer_header_locks),
      headers_(static_cast<size_t>(settings.shared_buffers) / kPageSize,
               settings.buffer_atomic_pins, locks),
      sweep_(headers_, settings, locks),
      mapping_locks_(kBufferMappingLock, locks, {.size = partitions_}),
      // From 14 the wait for a page's I/O is on no LWLock, and so not counted.
      io_locks_(kBufferIoLock, locks,
                {.size = size(),
                 .as_class = true,
                 .lazy = true,
                 .is_counted = settings.buffer_io_locks}),
      content_locks_(kBufferContentLock, locks,
                     {.size = size(),
                      .as_class = true,
                      .lazy = true,
                      .lodging = headers_.RoomForContentLock()}),
      sync_queue_lock_(kCheckpointerCommLock, locks),
      entries_(size(), "buffer table"),
      // A multiple of the partitions, so that a bucket lies in one of them.
      buckets_(std::bit_ceil(std::clamp(size(), partitions_, size_t{1} << 24)),
               "buffer table") {
  // So many are made ready at once, in about 40 MB, so that at the usual scales
  // no backend takes a page fault while it holds a lock.
  constexpr size_t kMostReady = size_t{1} << 18;
  built_ = std::min(size(), expected_pages);
  const size_t ready = std::min(built_.load(), kMostReady);
  headers_.Prefault(ready);  // First: it zeroes the locks that lodge there.
  ConstructLocksUpTo(ready);
  entries_.Prefault(ready);
  buckets_.Prefault(std::min(buckets_.size(), 8 * kMostReady));
}

template <Platform P>
[[gnu::always_inline]] inline std::optional<typename BufferPool<P>::Id>
BufferPool<P>::BufTableLookup(uint64_t page) const {
  for (Id link = BucketOf(page).get(); link != 0;
       link = entries_[link - 1].next.get()) {
    Prefetch<P>(headers_.AddressOf(link - 1));
    Prefetch<P>(content_locks_.AddressOf(link - 1));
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
void BufferPool<P>::BuildLocksUpTo(size_t count) {
  constexpr size_t kAhead = 1024;  // So that backends seldom meet here.
  const size_t ahead = std::min(size(), count + kAhead);
  if (count > constructed_) ConstructLocksUpTo(ahead);
  if (count <= built_) return;
  const std::lock_guard guard(build_lock_);
  built_ = std::max(built_.load(), ahead);
}

template <Platform P>
void BufferPool<P>::ConstructLocksUpTo(size_t count) {
  const std::lock_guard guard(construct_mutex_);
  Untimed<P>([&] {
    io_locks_.BuildUpTo(count);
    content_locks_.BuildUpTo(count);
  });
  constructed_ = std::max(constructed_.load(), count);
}

template <Platform P>
std::vector<typename BufferPool<P>::Id> BufferPool<P>::MarkForCheckpoint(
    bool sorted) {
  const auto mark = [](BufferState& state) {
    state.in_checkpoint = state.dirty;
  };
  std::vector<std::pair<uint64_t, Id>> marked;
  for (Id id = 0; id < built_; ++id) {
    if (headers_.Change(id, mark).dirty) {
      marked.emplace_back(sorted ? entries_[id].page.get() : 0, id);
    }
  }
  std::sort(marked.begin(), marked.end());
  std::vector<Id> ids;
  ids.reserve(marked.size());
  for (const auto& [page, id] : marked) ids.push_back(id);
  return ids;
}

// From 14 it is no LWLock, and its wait has another name.
template <Platform P>
Hold<LockRef<P>> BufferPool<P>::HoldIo(Id id) const {
  InState<P>(io_locks_.is_counted() ? WaitEvent::kCpu : WaitEvent::kBufferIo,
             [&] { io_locks_[id].Lock(kExclusive); });
  return {io_locks_[id], kExclusive, std::adopt_lock};
}

// StartBufferIO to TerminateBufferIO. Whoever gets the I/O lock first reads;
// the others find the page valid.
template <Platform P>
void BufferPool<P>::ReadIn(Id id, PageId page, Activity& activity) {
  const Hold io = HoldIo(id);
  if (headers_.Read(id).valid) return;
  if (kernel_.Read(page)) ++activity.disk_reads;
  headers_.Change(id, [](BufferState& state) { state.valid = true; });
}

template <Platform P>
typename BufferPool<P>::Buffer BufferPool<P>::Backend::Read(PageId page) {
  std::optional<Id> id;
  ++activity_.steps;
  Prefetch<P>(&pool_.BucketOf(page.Bits()));
  {
    const Hold hold(pool_.mapping_locks_[pool_.PartitionOf(page.Bits())],
                    pool_.has_header_locks_ ? kShared : kExclusive);
    id = pool_.BufTableLookup(page.Bits());
    // Pinned before the partition is released, or it could be evicted.
    if (id && PinBuffer(*id)) return Buffer(this, *id);
  }
  if (!id) id = BufferAlloc(page.Bits());
  pool_.ReadIn(*id, page, activity_);
  return Buffer(this, *id);
}

template <Platform P>
typename BufferPool<P>::Buffer BufferPool<P>::Backend::ReadNew(PageId page) {
  pool_.kernel_.Append(page);
  pool_.RequestSync();
  return Read(page);
}

template <Platform P>
void BufferPool<P>::Backend::Prewarm(PageId page) {
  const Buffer pin(this, BufferAlloc(page.Bits()));
  pool_.headers_.Change(pin.id_,
                        [](BufferState& state) { state.valid = true; });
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
  if (free == nullptr) free = &pins_.emplace_back();
  free->id = id;
  return *free;
}

template <Platform P>
bool BufferPool<P>::Backend::PinBuffer(Id id) {
  if (PinOf(id).count++ > 0) return true;
  const auto pin = [](BufferState& state) {
    ++state.pins;
    if (state.usage < BufferState::kMaxUsage) ++state.usage;
  };
  return pool_.headers_.Change(id, pin).valid;
}

template <Platform P>
void BufferPool<P>::Backend::UnpinBuffer(Id id) {
  if (--PinOf(id).count > 0) return;
  std::optional<Hold<LockRef<P>>> hold;
  if (!pool_.has_header_locks_) {
    hold.emplace(
        pool_.mapping_locks_[pool_.PartitionOf(pool_.entries_[id].page.get())],
        kExclusive);
  }
  pool_.headers_.Change(id, [](BufferState& state) { --state.pins; });
}

// `dirty` is cleared first, so that a hint set during the write is not lost.
template <Platform P>
bool BufferPool<P>::Backend::FlushBuffer(Id id) {
  const Hold io = pool_.HoldIo(id);
  const auto clean = [](BufferState& state) {
    state.dirty = state.in_checkpoint = false;
  };
  if (!pool_.headers_.Change(id, clean).dirty) return false;
  if (const Lsn lsn = pool_.headers_.lsn(id).get(); lsn != 0)
    pool_.flush_wal_(lsn);
  last_written_ = PageId::FromBits(pool_.entries_[id].page.get());
  pool_.kernel_.Write(last_written_);
  ++activity_.buffer_writes;
  return true;
}

template <Platform P>
BufferState BufferPool<P>::Backend::WriteIf(Id id,
                                            bool (*wanted)(BufferState)) {
  // This pin is no use of the page, and leaves its usage count alone.
  BufferState found = pool_.headers_.Change(id, [&](BufferState& state) {
    if (state.dirty && wanted(state)) ++state.pins;
  });
  found.dirty = found.dirty && wanted(found);
  if (!found.dirty) return found;
  PinOf(id).count = 1;
  const Buffer pin(this, id);
  const Hold content(pin.content(), kShared);
  found.dirty = FlushBuffer(id);
  return found;
}

template <Platform P>
bool BufferPool<P>::Backend::CleanVictim(Id victim) {
  if (!pool_.headers_.Peek(victim).dirty) return true;
  // Waiting could deadlock: we may hold a content lock that its holder wants.
  const LockRef<P> content = pool_.content_locks_[victim];
  if (!content.TryLock(kShared)) return false;
  if (FlushBuffer(victim)) pool_.RequestSync();
  content.Unlock(kShared);
  return true;
}

template <Platform P>
typename BufferPool<P>::Id BufferPool<P>::Backend::BufferAlloc(uint64_t page) {
  for (;;) {
    const Id victim = pool_.sweep_.StrategyGetBuffer();
    PinOf(victim).count = 1;
    const Buffer victim_pin(this, victim);
    pool_.BuildLocksUpTo(size_t{victim} + 1);
    if (!CleanVictim(victim)) continue;

    const uint64_t old_page = pool_.entries_[victim].page.get();
    const size_t ours = pool_.PartitionOf(page);
    const size_t theirs = old_page != 0 ? pool_.PartitionOf(old_page) : ours;
    const Hold lower(pool_.mapping_locks_[std::min(ours, theirs)], kExclusive);
    std::optional<Hold<LockRef<P>>> upper;
    if (ours != theirs) {
      upper.emplace(pool_.mapping_locks_[std::max(ours, theirs)], kExclusive);
    }
    if (const std::optional<Id> loaded = pool_.BufTableLookup(page)) {
      PinBuffer(*loaded);
      return *loaded;
    }
    const auto is_ours = [](BufferState state) {
      return state.pins == 1 && !state.dirty;
    };
    const auto take = [&](BufferState& state) {
      if (!is_ours(state)) return;
      state.valid = false;
      state.usage = 1;
    };
    if (!is_ours(pool_.headers_.Change(victim, take))) continue;
    pool_.Remap(victim, page);
    PinBuffer(victim);
    ++activity_.buffer_misses;
    return victim;
  }
}

template <Platform P>
bool BufferPool<P>::Buffer::TryLockForCleanup() const {
  if (owner_->PinOf(id_).count != 1 || !content().TryLock(kExclusive)) {
    return false;
  }
  if (owner_->pool_.headers_.Read(id_).pins == 1) return true;
  content().Unlock(kExclusive);
  return false;
}

template <Platform P>
void BufferPool<P>::Buffer::MarkDirty(Lsn lsn) const {
  const BufferHeaders<P>& headers = owner_->pool_.headers_;
  headers.Change(id_, [](BufferState& state) { state.dirty = true; });
  if (lsn != 0) headers.lsn(id_).set(lsn);
}

template <Platform P>
void BufferPool<P>::Buffer::MarkHinted() const {
  if (!owner_->pool_.headers_.Peek(id_).dirty) MarkDirty(0);
}

template class BufferPool<ThisPlatform>;

}  // namespace lwsim::internal
