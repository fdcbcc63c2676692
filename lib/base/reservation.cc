#include "base/reservation.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

namespace lwsim::internal {
namespace {

void* MapPages(size_t size) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

}  // namespace

bool CanReserve(size_t size) {
  void* address = MapPages(size);
  return address != MAP_FAILED && munmap(address, size) == 0;
}

void* ReservePages(size_t size) {
  void* address = MapPages(size);
  if (address == MAP_FAILED) throw MappingRefused(size);
  // Where huge pages are always on, one touched byte would cost 2 MB.
  madvise(address, size, MADV_NOHUGEPAGE);
  return address;
}

void ReleasePages(void* address, size_t size) { munmap(address, size); }

Reservation<std::byte> ReserveCongruent(size_t size, size_t offset,
                                        size_t period) {
  auto* wide = static_cast<std::byte*>(ReservePages(size + period));
  const size_t lead = (offset - reinterpret_cast<uintptr_t>(wide)) % period;
  if (lead > 0) ReleasePages(wide, lead);
  ReleasePages(wide + lead + size, period - lead);
  return Reservation<std::byte>(wide + lead, {size});
}

void UseHugePages(void* address, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, address, size) != nullptr) {
    madvise(address, size - size % kHugePage, MADV_HUGEPAGE);
  }
}

void GuardStack(void* bottom) {
  // It splits a mapping, and a process may have only so many.
  if (mprotect(bottom, kGuardSize, PROT_NONE) != 0) throw std::bad_alloc();
}

size_t AvailableMemory() {
  size_t available = std::numeric_limits<size_t>::max();
  std::ifstream meminfo("/proc/meminfo");
  for (std::string word; meminfo >> word;) {
    size_t kilobytes = 0;
    if (word == "MemAvailable:" && meminfo >> kilobytes) {
      available = kilobytes * 1024;
    }
  }
  size_t limit = 0;
  if (std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    available = std::min(available, limit);
  }
  return available;
}

}  // namespace lwsim::internal
