// The simulated machine's memory.
//
// A line's slot in the caches follows from its address, and must be the same in
// every run. So each block first gets an offset, which depends only on the
// order of the requests. It is then mapped wherever the host has room, at an
// address that differs from its offset by a multiple of what the caches track.

#ifndef LWSIM_LIB_SIM_ARENA_H_
#define LWSIM_LIB_SIM_ARENA_H_

#include <cstddef>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "base/reservation.h"
#include "sim/labels.h"

namespace lwsim::internal::sim {

// Nothing is unmapped before the end: the caches may remember its lines, and
// whether the host reused an address would then decide a hit. What takes memory
// throws std::bad_alloc.
class Arena {
 public:
  // Empty if the address is not the arena's.
  std::span<const std::byte> MappingOf(const void* address) const;
  bool Contains(const void* address) const {
    return !MappingOf(address).empty();
  }

  // As Platform::Allocate.
  void* Allocate(size_t size);
  void Free(void* address, size_t size);

  // Above a page that faults when touched.
  std::span<std::byte> AllocateStack(size_t size);

  // The offset of a large block, of which only the parts that are given to
  // MapRange take address space.
  size_t ClaimRange(size_t size);
  std::byte* MapRange(size_t offset, size_t size);
  void ReleaseRange(size_t offset, size_t size, Labels& labels);

 private:
  struct Region {
    size_t end = 0;  // The next block's offset.
    // What is mapped from there on.
    std::span<std::byte> spare;
  };

  std::byte* Map(size_t offset, size_t size);

  // Small blocks lie together, so that no two compete for a cache slot.
  Region small_;
  Region large_;
  std::vector<Reservation<std::byte>> mappings_;  // By address.
  std::multimap<size_t, std::byte*> free_;        // By size.
  std::multimap<size_t, size_t> free_ranges_;     // Likewise.
  // By offset and size.
  std::map<std::pair<size_t, size_t>, std::byte*> range_parts_;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_ARENA_H_
