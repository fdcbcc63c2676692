// The operating system's cache of the tables' files.
//
// A write only dirties a page here. The disk's work comes later: in the
// background, a little at a time, once a file has been dirty for 30 seconds; or
// when its writer asks; or all at once when a checkpoint syncs the file, and
// then whoever else needs that disk waits. Each run of adjacent pages costs one
// seek.

#ifndef LWSIM_LIB_ENGINE_STORAGE_KERNEL_CACHE_H_
#define LWSIM_LIB_ENGINE_STORAGE_KERNEL_CACHE_H_

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/reservation.h"
#include "base/sparse_array.h"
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
  // Syncs each file that has been written since its last sync, in requests of
  // so many pages. With 0, a file is one request.
  bool SyncFiles(Latch<P>& latch, size_t request_pages = 0);

  // sync_file_range: has the disk write these, so far as they are dirty, and
  // returns how long that will take. It sorts them.
  std::chrono::nanoseconds StartWriteBack(std::span<PageId> pages);

 private:
  using Word = std::atomic<uint64_t>;

  static constexpr size_t kPagesPerFile = (size_t{1} << 30) / kPageSize;

  // A gigabyte of a relation.
  struct File {
    std::atomic<int64_t> expires_ns{0};  // 0: it has no dirty page.
    std::atomic<bool> needs_sync{false};
    // A bit for each page: whether it is dirty, and then whether it is cached.
    const Reservation<Word> bits = Reserve<Word>(2 * kPagesPerFile / 64);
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

  File& FileOf(size_t page);
  Word& DirtyWordOf(size_t page) {
    return FileOf(page).bits[page % kPagesPerFile / 64];
  }
  Word& CachedWordOf(size_t page) {
    return (&DirtyWordOf(page))[kPagesPerFile / 64];
  }
  std::vector<File*> Files() const;

  // Returns whether the page was not cached.
  bool Admit(size_t page);
  // The page that was the `arrival`th, which must be below preloaded_.
  size_t PreloadedPage(size_t arrival) const;
  void SetCached(size_t first_page, size_t count, bool is_cached);
  bool WriteOut(File& file, size_t pages_at_a_time, Latch<P>& latch);

  Device<P>& device_;
  const size_t capacity_;
  SparseArray<File> files_;
  std::mutex mutex_;  // For adding one. No fiber switches while it holds this.
  std::deque<File> added_;
  const std::unique_ptr<Arrivals> arrivals_;  // Null without a capacity.
  size_t preloaded_ = 0;
  Word admitted_{0};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STORAGE_KERNEL_CACHE_H_
