#ifndef LWSIM_LIB_SIM_ARENA_H_
#define LWSIM_LIB_SIM_ARENA_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

#include "platform/reservation.h"

namespace lwsim::internal::sim {

// The simulated machine's memory. Offsets into it depend only on the order of
// the requests, so they can number cache lines alike in every run.
class Arena {
 public:
  Arena();

  // A multiple of the bytes that the caches track, so that a line's slot there
  // follows from its offset.
  uintptr_t base() const { return reinterpret_cast<uintptr_t>(bytes_.data()); }
  size_t size() const { return bytes_.size(); }

  // As Platform::Allocate. Throws std::bad_alloc.
  void* Allocate(size_t size);
  void Free(void* address, size_t size);

  // Above a page that faults when touched.
  std::span<std::byte> AllocateStack(size_t size);

 private:
  Reservation<std::byte> reservation_;
  std::span<std::byte> bytes_;
  // Small blocks lie together, so that no two compete for a cache slot.
  size_t small_end_ = 0;
  size_t large_end_;
  std::multimap<size_t, std::byte*> free_;  // By size.
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_ARENA_H_
