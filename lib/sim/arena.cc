#include "sim/arena.h"

#include <sys/mman.h>

#include <cstring>
#include <memory>
#include <new>

#include "lwsim/internal/sim_thread.h"

namespace lwsim::internal::sim {
namespace {

// Also a multiple of every host's page size.
constexpr size_t kLargeBlock = size_t{64} << 10;
constexpr size_t kSmallRegion = size_t{256} << 20;

size_t Rounded(size_t size) {
  const size_t unit = size >= kLargeBlock ? kLargeBlock : 128;
  return size == 0 ? unit : (size + unit - 1) / unit * unit;
}

// Enough for the largest scale, or else as much as the process may map.
Reservation<std::byte> ReserveArena() {
  for (size_t size = size_t{128} << 30;; size /= 2) {
    try {
      return Reserve<std::byte>(size);
    } catch (const std::bad_alloc&) {
      if (size <= 2 * kSmallRegion) throw;
    }
  }
}

}  // namespace

Arena::Arena() : reservation_(ReserveArena()), large_end_(kSmallRegion) {
  void* start = reservation_.get();
  size_t size = reservation_.get_deleter().size;
  std::align(kTrackedLines << kLineBits, 1, start, size);
  bytes_ = {static_cast<std::byte*>(start), size};
}

void* Arena::Allocate(size_t size) {
  if (size > this->size()) throw std::bad_alloc();
  size = Rounded(size);
  if (const auto found = free_.lower_bound(size);
      found != free_.end() && found->first == size) {
    return free_.extract(found).mapped();
  }
  const bool is_large = size >= kLargeBlock;
  size_t& end = is_large ? large_end_ : small_end_;
  if (end + size > (is_large ? this->size() : kSmallRegion)) {
    throw std::bad_alloc();
  }
  end += size;
  return &bytes_[end - size];
}

void Arena::Free(void* address, size_t size) {
  size = Rounded(size);
  if (size >= kLargeBlock) {
    madvise(address, size, MADV_DONTNEED);  // Zeroes it.
  } else {
    std::memset(address, 0, size);
  }
  free_.emplace(size, static_cast<std::byte*>(address));
}

std::span<std::byte> Arena::AllocateStack(size_t size) {
  auto* guard = static_cast<std::byte*>(Allocate(kGuardSize + size));
  GuardStack(guard);
  return {guard + kGuardSize, size};
}

}  // namespace lwsim::internal::sim
