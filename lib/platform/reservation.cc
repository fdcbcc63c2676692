#include "platform/reservation.h"

#include <sys/mman.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <new>
#include <string>

namespace lwsim::internal {

void* ReservePages(size_t size) {
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  // Where huge pages are always on, one touched byte would cost 2 MB.
  madvise(address, size, MADV_NOHUGEPAGE);
  return address;
}

void ReleasePages(void* address, size_t size) { munmap(address, size); }

void UseHugePages(void* address, size_t size) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, address, size) != nullptr) {
    madvise(address, size - size % kHugePage, MADV_HUGEPAGE);
  }
}

void GuardStack(void* bottom) { mprotect(bottom, kGuardSize, PROT_NONE); }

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
