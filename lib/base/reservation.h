#ifndef LWSIM_LIB_BASE_RESERVATION_H_
#define LWSIM_LIB_BASE_RESERVATION_H_

#include <cstddef>
#include <memory>
#include <new>

namespace lwsim::internal {

struct MappingRefused : std::bad_alloc {
  explicit MappingRefused(size_t bytes) : size(bytes) {}
  size_t size;
};

// Zeroed address space that takes memory only where it is written. Throws
// MappingRefused, as new would.
void* ReservePages(size_t size);
void ReleasePages(void* address, size_t size);
// Whether ReservePages would succeed. It allocates nothing, as a throw would.
bool CanReserve(size_t size);

// For reserved memory that is about to be written in full, and then read at
// random: asks for huge pages, which spare it the host's TLB misses.
void UseHugePages(void* address, size_t size);

// Makes the lowest bytes of a stack fault when touched. A multiple of every
// host's page size.
inline constexpr size_t kGuardSize = size_t{64} << 10;
void GuardStack(void* bottom);

// Bytes of memory that this process could still have: the least of what the
// machine and its control group leave.
size_t AvailableMemory();

struct PageReleaser {
  void operator()(void* address) const { ReleasePages(address, size); }
  size_t size = 0;
};

// An array of a type whose initial state is all zero bytes.
template <class T>
using Reservation = std::unique_ptr<T[], PageReleaser>;

template <class T>
Reservation<T> Reserve(size_t count) {
  const size_t size = count * sizeof(T);
  return Reservation<T>(static_cast<T*>(ReservePages(size)), {size});
}

// At an address that equals `offset` modulo `period`, a power of two. All three
// are multiples of the page size.
Reservation<std::byte> ReserveCongruent(size_t size, size_t offset,
                                        size_t period);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_BASE_RESERVATION_H_
