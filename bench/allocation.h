#ifndef LWSIM_BENCH_ALLOCATION_H_
#define LWSIM_BENCH_ALLOCATION_H_

#include <cstddef>
#include <cstdint>

#ifdef LWSIM_HAVE_JEMALLOC
#include <jemalloc/jemalloc.h>
#endif

namespace lwsim::bench {

// All the bytes that the calling real thread has ever allocated. Always 0 under
// a sanitizer, which replaces jemalloc.
inline uint64_t BytesAllocated() {
  uint64_t bytes = 0;
#ifdef LWSIM_HAVE_JEMALLOC
  size_t size = sizeof(bytes);
  mallctl("thread.allocated", &bytes, &size, nullptr, 0);
#endif
  return bytes;
}

}  // namespace lwsim::bench

#endif  // LWSIM_BENCH_ALLOCATION_H_
