#ifndef LWSIM_LIB_PLATFORM_PAGE_ARENA_H_
#define LWSIM_LIB_PLATFORM_PAGE_ARENA_H_

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "base/reservation.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

// Zeroed pieces of one size, in the platform's memory, which last as long as
// the arena. It starts small, as a schema may have thousands. Thread-safe.
template <Platform P>
class PageArena {
 public:
  // `label` must outlive it.
  PageArena(size_t size, std::string_view label) : size_(size), label_(label) {}
  ~PageArena() {
    for (const std::span<std::byte> block : blocks_)
      P::Free(block.data(), block.size());
  }

  // Throws std::bad_alloc.
  std::byte* Allocate() {
    constexpr size_t kLargestBlock = size_t{16} << 20;
    const std::lock_guard guard(mutex_);
    if (spare_.empty()) {
      const size_t bytes =
          std::max<size_t>(1, std::min(taken_, kLargestBlock) / size_) * size_;
      blocks_.reserve(blocks_.size() + 1);
      spare_ = blocks_.emplace_back(static_cast<std::byte*>(P::Allocate(bytes)),
                                    bytes);
      UseHugePages(spare_.data(), bytes);  // It fills from one end.
      P::Label(spare_.data(), bytes, label_);
      taken_ += bytes;
    }
    return std::exchange(spare_, spare_.subspan(size_)).data();
  }

 private:
  const size_t size_;
  const std::string_view label_;
  std::mutex mutex_;  // No fiber switches while it holds this.
  std::vector<std::span<std::byte>> blocks_;
  std::span<std::byte> spare_;
  size_t taken_ = 1024;  // So that small pieces come several at a time.
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_PAGE_ARENA_H_
