// The subtransactions that each backend shows in its PGPROC.
//
// A new one is added without ProcArrayLock, so a scan could see the raised
// count before the XID, and take a stale one for running. So the XID is stored
// first, and a fence on either side keeps that order. There is room for 64.
// Past that a backend only says that it has overflowed, and readers must ask
// pg_subtrans.

#ifndef LWSIM_LIB_ENGINE_XACT_SUBXID_CACHE_H_
#define LWSIM_LIB_ENGINE_XACT_SUBXID_CACHE_H_

#include <algorithm>
#include <array>
#include <span>

#include "lwsim/xid.h"
#include "platform/memory.h"

namespace lwsim::internal {

// The count is in the ProcArray's layout, with kOverflowed or-ed in.
template <Platform P>
class SubxidCache {
 public:
  static constexpr int kSize = 64;  // PGPROC_MAX_CACHED_SUBXIDS.
  static constexpr int kOverflowed = 128;

  // These two are for the owner, and return the new count.
  uint8_t Add(int count, Xid xid) {
    if (count >= kSize) return static_cast<uint8_t>(count | kOverflowed);
    xids_[static_cast<size_t>(count)].set(xid);
    P::Fence(std::memory_order_release);  // Pairs with the acquire in ForEach.
    return static_cast<uint8_t>(count + 1);
  }
  // That one and all later ones. Requires ProcArrayLock, exclusive.
  uint8_t RemoveFrom(int count, Xid first) {
    auto left = static_cast<size_t>(count & ~kOverflowed);
    while (left > 0 && !XidPrecedes(xids_[left - 1].get(), first)) --left;
    return static_cast<uint8_t>(static_cast<int>(left) | (count & kOverflowed));
  }

  template <class Visit>
  void ForEach(int count, Visit visit) const {
    P::Fence(std::memory_order_acquire);
    for (size_t i = 0; i < static_cast<size_t>(count & ~kOverflowed); ++i)
      visit(xids_[i].get());
  }

 private:
  alignas(kCacheLine) std::array<Racy<P, Xid>, kSize> xids_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_XACT_SUBXID_CACHE_H_
