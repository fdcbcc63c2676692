#include "engine/storage/kernel_cache.h"

#include <algorithm>
#include <bit>

#include "platform/instantiate.h"
#include "stats/client_clock.h"

namespace lwsim::internal {
namespace {

// Linux's dirty_expire_centisecs, and the 4 MB that its flusher writes at once.
constexpr std::chrono::seconds kDirtyExpiry(30);
constexpr size_t kWriteBackPages = 512;

constexpr uint64_t BitOf(size_t page) { return uint64_t{1} << page % 64; }

}  // namespace

template <Platform P>
KernelCache<P>::KernelCache(Device<P>& device, size_t capacity_in_pages)
    : device_(device),
      capacity_(capacity_in_pages),
      arrivals_(capacity_ > 0 ? new Arrivals{{}, Reserve<Word>(capacity_)}
                              : nullptr) {}

template <Platform P>
typename KernelCache<P>::File& KernelCache<P>::FileOf(size_t page) {
  const auto number = static_cast<uint32_t>(page / kPagesPerFile);
  if (File* file = files_.Find(number)) return *file;
  const std::lock_guard guard(mutex_);
  if (files_.Find(number) == nullptr)
    files_.Set(number, &added_.emplace_back());
  return *files_.Find(number);
}

template <Platform P>
std::vector<typename KernelCache<P>::File*> KernelCache<P>::Files() const {
  std::vector<File*> files;
  files_.ForEach(
      [&](uint32_t /*number*/, File* file) { files.push_back(file); });
  return files;
}

template <Platform P>
bool KernelCache<P>::Admit(size_t page) {
  if (capacity_ == 0 ||
      (CachedWordOf(page).fetch_or(BitOf(page)) & BitOf(page)) != 0) {
    return false;
  }
  // No relation has the number 0, so neither has a page.
  const size_t arrival = admitted_++;
  size_t oldest = arrivals_->later[arrival % capacity_].exchange(page);
  if (oldest == 0 && arrival >= capacity_ && arrival - capacity_ < preloaded_) {
    oldest = PreloadedPage(arrival - capacity_);
  }
  CachedWordOf(oldest).fetch_and(~BitOf(oldest));
  return true;
}

template <Platform P>
void KernelCache<P>::Preload(RelationId relation, Block blocks) {
  if (capacity_ == 0) return;
  const size_t first_page = IndexOf({relation, Fork::kMain, 0});
  arrivals_->preloaded.push_back({first_page, blocks});
  SetCached(first_page, blocks, true);
  preloaded_ += blocks;
  admitted_ = preloaded_;
  size_t evicted = preloaded_ - std::min(preloaded_, capacity_);
  for (const auto& run : arrivals_->preloaded) {
    SetCached(run.first_page, std::min(run.count, evicted), false);
    evicted -= std::min(run.count, evicted);
  }
}

template <Platform P>
size_t KernelCache<P>::PreloadedPage(size_t arrival) const {
  auto run = arrivals_->preloaded.begin();
  for (; arrival >= run->count; ++run) arrival -= run->count;
  return run->first_page + arrival;
}

// A relation's first page has the first bit of a word.
template <Platform P>
void KernelCache<P>::SetCached(size_t first_page, size_t count,
                               bool is_cached) {
  for (size_t done = 0; done < count; done += 64) {
    const uint64_t bits = count - done < 64 ? BitOf(count) - 1 : ~uint64_t{0};
    Word& word = CachedWordOf(first_page + done);
    const uint64_t old = word.load(std::memory_order_relaxed);
    word.store(is_cached ? old | bits : old & ~bits, std::memory_order_relaxed);
  }
}

template <Platform P>
void KernelCache<P>::Append(PageId page) {
  Admit(IndexOf(page));
}

template <Platform P>
bool KernelCache<P>::Read(PageId page) {
  const WaitEventScope<P> reading(WaitEvent::kDataFileRead);
  const bool misses = page.fork == Fork::kMain && Admit(IndexOf(page));
  if (misses) P::Sleep(device_.Submit(kPageSize, 1));
  device_.Copy(kPageSize);
  return misses;
}

template <Platform P>
void KernelCache<P>::Write(PageId page) {
  InState<P>(WaitEvent::kDataFileWrite, [&] { device_.Copy(kPageSize); });
  if (page.fork != Fork::kMain) return;
  const size_t index = IndexOf(page);
  Admit(index);
  DirtyWordOf(index).fetch_or(BitOf(index));
  File& file = FileOf(index);
  file.needs_sync = true;
  if (file.expires_ns == 0) file.expires_ns = (P::Now() + kDirtyExpiry).count();
}

template <Platform P>
bool KernelCache<P>::WriteOut(File& file, size_t pages_at_a_time,
                              Latch<P>& latch) {
  file.expires_ns = 0;
  size_t pages = 0;
  size_t seeks = 0;
  uint64_t last_bit = 0;
  const size_t end = kPagesPerFile / 64;
  for (size_t word = 0; word < end; ++word) {
    const uint64_t bits =
        file.bits[word] != 0 ? file.bits[word].exchange(0) : 0;
    pages += static_cast<size_t>(std::popcount(bits));
    seeks += static_cast<size_t>(std::popcount(bits & ~(bits << 1 | last_bit)));
    last_bit = bits >> 63;
    if (pages < pages_at_a_time && word + 1 < end) continue;
    if (!latch.Rest(device_.Submit(pages * kPageSize, seeks))) return false;
    pages = seeks = 0;
  }
  return true;
}

template <Platform P>
bool KernelCache<P>::WriteBackExpired(Latch<P>& latch) {
  for (File* file : Files()) {
    const int64_t expires = file->expires_ns;
    if (expires != 0 && expires <= P::Now().count() &&
        !WriteOut(*file, kWriteBackPages, latch)) {
      return false;
    }
  }
  return true;
}

template <Platform P>
bool KernelCache<P>::SyncFiles(Latch<P>& latch, size_t request_pages) {
  if (request_pages == 0) request_pages = kPagesPerFile + 1;
  for (File* file : Files()) {
    if (file->needs_sync && file->needs_sync.exchange(false) &&
        !WriteOut(*file, request_pages, latch)) {
      return false;
    }
  }
  return true;
}

template <Platform P>
std::chrono::nanoseconds KernelCache<P>::StartWriteBack(
    std::span<PageId> pages) {
  std::sort(pages.begin(), pages.end(),
            [](PageId a, PageId b) { return IndexOf(a) < IndexOf(b); });
  size_t dirty = 0;
  size_t seeks = 0;
  size_t next = 0;
  for (const PageId page : pages) {
    const size_t index = IndexOf(page);
    if (page.fork != Fork::kMain ||
        (DirtyWordOf(index).fetch_and(~BitOf(index)) & BitOf(index)) == 0) {
      continue;
    }
    ++dirty;
    if (std::exchange(next, index + 1) != index) ++seeks;
  }
  return dirty > 0 ? device_.Submit(dirty * kPageSize, seeks)
                   : std::chrono::nanoseconds();
}

template class KernelCache<ThisPlatform>;

}  // namespace lwsim::internal
