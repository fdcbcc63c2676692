#ifndef LWSIM_LIB_ENGINE_BUFFER_BUFFER_HEADERS_H_
#define LWSIM_LIB_ENGINE_BUFFER_BUFFER_HEADERS_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "locks/spin_meter.h"
#include "lwsim/xid.h"
#include "platform/memory.h"

namespace lwsim::internal {

using BufferId = uint32_t;

struct BufferState {
  static constexpr uint32_t kMaxUsage = 5;

  bool IsReusable() const { return pins == 0 && usage == 0; }

  uint32_t pins : 26;
  uint32_t usage : 3;
  bool valid : 1;
  bool dirty : 1;
  bool in_checkpoint : 1;  // It was dirty when the checkpoint began.
};
static_assert(sizeof(BufferState) == sizeof(uint32_t));

// Each buffer's state, on a cache line of its own. It is changed under the
// buffer's spinlock (LockBufHdr) or, as from 9.6, by compare-and-swap.
template <Platform P>
class BufferHeaders {
 public:
  BufferHeaders(size_t size, bool lock_free, const LockChoices& locks)
      : headers_(size, "buffer headers"),
        meter_(kBufferHeaderSpinlock, locks),
        lock_free_(lock_free) {}

  size_t size() const { return headers_.size(); }
  const void* AddressOf(BufferId id) const { return &headers_[id]; }
  void Prefault(size_t count) const { headers_.Prefault(count); }

  // Applies `change` atomically, perhaps after some calls that are discarded.
  // Returns the state as it was before.
  template <class Function>
  BufferState Change(BufferId id, Function change) const {
    Header& header = headers_[id];
    const auto changed = [&](uint32_t word) {
      auto state = std::bit_cast<BufferState>(word);
      change(state);
      return std::bit_cast<uint32_t>(state);
    };
    uint32_t old = 0;
    if (lock_free_) {
      meter_.InPlaceOfHold([&] {
        // Each change pairs with the one before, as the spinlock's holds do.
        old = header.word.load(std::memory_order_acquire);
        while (changed(old) != old &&
               !header.word.compare_exchange_weak(old, changed(old),
                                                  std::memory_order_acq_rel)) {
        }
      });
    } else {
      const SpinHold hold(meter_, header.lock);
      old = header.guarded_word.get();
      if (changed(old) != old) header.guarded_word.set(changed(old));
    }
    return std::bit_cast<BufferState>(old);
  }

  BufferState Read(BufferId id) const {
    return Change(id, [](BufferState& /*state*/) {});
  }

  // With no lock, so it may be stale.
  BufferState Peek(BufferId id) const {
    const Header& header = headers_[id];
    return std::bit_cast<BufferState>(
        lock_free_ ? header.word.load(std::memory_order_relaxed)
                   : header.guarded_word.get());
  }

  // The end of the page's last record. Requires the content lock.
  Plain<P, Lsn>& lsn(BufferId id) const { return headers_[id].lsn; }

  // From 9.6 a buffer's content lock shares the line, so that one who has just
  // pinned the buffer has the lock's line too. This is the first buffer's.
  std::span<std::byte> RoomForContentLock() const {
    if (!lock_free_ || sizeof(Header) != kCacheLine) return {};
    return headers_[0].content_lock;
  }

 private:
  struct alignas(kCacheLine) Header {
    SpinLock<P> lock;
    Racy<P, uint32_t> guarded_word;
    Atomic<P, uint32_t> word;
    Plain<P, Lsn> lsn;
    alignas(32) std::array<std::byte, 32> content_lock;
  };

  const ZeroedArray<P, Header> headers_;
  const SpinMeter<P> meter_;
  const bool lock_free_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_BUFFER_BUFFER_HEADERS_H_
