#ifndef LWSIM_LIB_KIT_BENCHMARK_ALLOCATION_H_
#define LWSIM_LIB_KIT_BENCHMARK_ALLOCATION_H_

#include <cstddef>
#include <cstdint>

// jemalloc's, if the program has linked it.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value,
                                     size_t* old_size, void* new_value,
                                     size_t new_size);

namespace lwsim::internal {

inline bool CanCountAllocation() { return mallctl != nullptr; }

// All the bytes that the calling real thread has ever allocated.
inline uint64_t BytesAllocated() {
  uint64_t bytes = 0;
  size_t size = sizeof(bytes);
  if (CanCountAllocation())
    mallctl("thread.allocated", &bytes, &size, nullptr, 0);
  return bytes;
}

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_ALLOCATION_H_
