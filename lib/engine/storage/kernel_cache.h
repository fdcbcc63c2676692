// The operating system's cache of the tables' files.
//
// A write only dirties a page here. The disk's work comes later: in the
// background, a little at a time, once a file has been dirty for 30 seconds; or
// all at once when a checkpoint syncs the file, and then whoever else needs
// that disk waits. Each run of adjacent pages costs one seek.

#ifndef LWSIM_LIB_ENGINE_STORAGE_KERNEL_CACHE_H_
#define LWSIM_LIB_ENGINE_STORAGE_KERNEL_CACHE_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/reservation.h"
#include "engine/storage/latch.h"
#include "engine/storage/page.h"
#include "lwsim/device.h"

namespace lwsim::internal {

// Its own state is in std::atomic: the kernel's locks are not modelled. The few
// pages of the maps count as always cached and never written. Thread-safe.
template <Platform P>
class KernelCache {
 public:
  // A capacity of 0 holds everything.
  KernelCache(Device<P>& device, size_t capacity_in_pages);

  // Leaves a relation cached, as its load does. Call it once for each, before
  // any other member.
  void Preload(RelationId relation, Block blocks);
  // A page at the end of its file, which no read has to wait for.
  void Append(PageId page);
  // Returns whether it had to wait for the disk.
  bool Read(PageId page);
  void Write(PageId page);

  // These wait for the disk on `latch`, and return false if it is stopped.
  // One round of the kernel's flusher.
  bool WriteBackExpired(Latch<P>& latch);
  // Syncs each file that has been written since its last sync.
  bool SyncFiles(Latch<P>& latch);

 private:
  using Word = std::atomic<uint64_t>;

  static constexpr size_t kPagesPerFile = (size_t{1} << 30) / kPageSize;
  static constexpr size_t kPages = size_t{kMaxRelations} * kMaxBlocks;
  static constexpr size_t kFiles = kPages / kPagesPerFile;

  struct File {
    std::atomic<int64_t> expires_ns;  // 0: it has no dirty page.
    std::atomic<bool> needs_sync;
  };

  // The pages in order of arrival. The preloaded ones are kept as runs.
  struct Arrivals {
    struct Run {
      size_t first_page;
      size_t count;
    };

    std::vector<Run> preloaded;
    Reservation<Word> later;  // A ring, by their number among all arrivals.
  };

  static size_t IndexOf(PageId page) {
    return size_t{page.relation} * kMaxBlocks + page.block;
  }

  // Returns whether the page was not cached.
  bool Admit(size_t page);
  // The page that was the `arrival`th, which must be below preloaded_.
  size_t PreloadedPage(size_t arrival) const;
  void SetCached(size_t first_page, size_t count, bool is_cached);
  bool WriteOut(size_t file, size_t pages_at_a_time, Latch<P>& latch);

  Device<P>& device_;
  const size_t capacity_;
  const Reservation<File> files_;
  const Reservation<Word> dirty_;  // A bit for each page.
  // These two are null without a capacity.
  const Reservation<Word> cached_;  // A bit for each page.
  const std::unique_ptr<Arrivals> arrivals_;
  size_t preloaded_ = 0;
  Word admitted_{0};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STORAGE_KERNEL_CACHE_H_
