#ifndef LWSIM_LIB_CHECK_HEAP_H_
#define LWSIM_LIB_CHECK_HEAP_H_

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <vector>

#include "base/reservation.h"
#include "check/memory_model.h"
#include "check/word_table.h"
#include "lwsim/platform.h"

namespace lwsim::internal::check {

// An execution's memory. Nothing is used twice, so a late access is noticed.
// Each thread has a part of its own, so that a small block's address does not
// depend on the schedule.
class Heap {
 public:
  struct Block {
    std::byte* address;
    size_t size;
    size_t owner;
    bool is_freed = false;
    size_t freed_by = 0;
  };

  Heap() = default;
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap() { Reset(); }

  void Reset() {
    for (const Block& block : blocks_) {
      if (!IsSmall(block)) Native::Free(block.address, block.size);
    }
    blocks_.clear();
    used_ = {};
    has_freed_ = false;
  }

  void* Allocate(size_t thread, size_t size) {
    std::byte* address = nullptr;
    if (size < kPartBytes / 4 && used_[thread] + size < kPartBytes) {
      address = &parts_[thread * kPartBytes + used_[thread]];
      used_[thread] += (size / kAlignment + 1) * kAlignment;
      std::memset(address, 0, (size + kWordBytes - 1) & -kWordBytes);
    } else {
      address = static_cast<std::byte*>(Native::Allocate(size));
    }
    blocks_.push_back({address, size, thread});
    return address;
  }

  // The block that starts there, or null.
  Block* Find(const void* address) {
    const auto block =
        std::find_if(blocks_.rbegin(), blocks_.rend(),
                     [&](const Block& one) { return one.address == address; });
    return block != blocks_.rend() ? &*block : nullptr;
  }
  void Free(Block& block, size_t thread) {
    has_freed_ = block.is_freed = true;
    block.freed_by = thread;
  }

  const Block* FreedBlockAt(uintptr_t address) const {
    if (!has_freed_) return nullptr;
    for (const Block& block : blocks_) {
      if (block.is_freed &&
          AddressRange::Of(block.address, block.size).Contains(address)) {
        return &block;
      }
    }
    return nullptr;
  }

  std::span<const Block> blocks() const { return blocks_; }
  bool IsSmall(const Block& block) const {
    return AddressRange::Of(&parts_[0], kLanes * kPartBytes)
        .Contains(AddressOf(block.address));
  }

 private:
  static constexpr size_t kPartBytes = size_t{256} << 10;
  static constexpr size_t kAlignment = 128;

  const Reservation<std::byte> parts_ = Reserve<std::byte>(kLanes * kPartBytes);
  std::array<size_t, kLanes> used_{};
  std::vector<Block> blocks_;
  bool has_freed_ = false;
};

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_HEAP_H_
