// The pages of a loaded table that nobody has visited, and that therefore take
// no memory. Each is a copy of one image, which it gets on its first visit.
//
// Two backends may make that visit at once, and the slower one's copy could
// overwrite the other's first change. So a page is copied under a mutex, and
// only then marked. None of this is part of the server, or takes simulated
// time.

#ifndef LWSIM_LIB_ENGINE_STORAGE_UNLOADED_PAGES_H_
#define LWSIM_LIB_ENGINE_STORAGE_UNLOADED_PAGES_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "base/reservation.h"
#include "engine/storage/page.h"

namespace lwsim::internal {

class UnloadedPages {
 public:
  // At first they are all the blocks below `count`.
  UnloadedPages(Block count, std::vector<std::byte> image)
      : count_(count),
        loaded_(Reserve<std::atomic<uint64_t>>(count / 64 + 1)),
        image_(std::move(image)) {}

  // The acquire pairs with the release in Load.
  bool Contains(Block block) const {
    return block < count_ &&
           (loaded_[block / 64].load(std::memory_order_acquire) &
            BitOf(block)) == 0;
  }

  [[gnu::noinline]] void Load(Block block, std::byte* page) {
    const std::lock_guard guard(mutex_);
    if (!Contains(block)) return;
    std::memcpy(page, image_.data(), image_.size());
    loaded_[block / 64].fetch_or(BitOf(block), std::memory_order_release);
  }

 private:
  static uint64_t BitOf(Block block) { return uint64_t{1} << block % 64; }

  const Block count_;
  const Reservation<std::atomic<uint64_t>> loaded_;
  const std::vector<std::byte> image_;
  std::mutex mutex_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_STORAGE_UNLOADED_PAGES_H_
