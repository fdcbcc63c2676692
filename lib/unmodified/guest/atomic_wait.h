// Stands in front of libstdc++'s <bits/atomic_wait.h> for the checker. The real
// wait spins and registers itself first, and a search would spend its
// preemptions there. This one promises just what the standard does.

#pragma once
#pragma GCC system_header

#include <bits/c++config.h>

#if _GLIBCXX_RELEASE >= 12 && _GLIBCXX_RELEASE <= 14 && __cplusplus > 201703L
#define __atomic_wait_address_v lwsim_replaced_wait_v
#define __atomic_wait_address lwsim_replaced_wait
#define __atomic_notify_address lwsim_replaced_notify
#include_next <bits/atomic_wait.h>
#undef __atomic_wait_address_v
#undef __atomic_wait_address
#undef __atomic_notify_address

extern "C" void lwsim_atomic_wait(const volatile void* address,
                                  unsigned long size, unsigned long old);
extern "C" void lwsim_atomic_notify(const volatile void* address, bool all);

namespace std {

template <class T>
unsigned long lwsim_bits_of(T value) {
  static_assert(sizeof(T) <= 8, "lwsim checks atomics of at most 8 bytes");
  unsigned long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <class T, class Load>
void __atomic_wait_address_v(const T* address, T old, Load load) noexcept {
  do {
    lwsim_atomic_wait(address, sizeof(T), lwsim_bits_of(old));
  } while (lwsim_bits_of<T>(load()) == lwsim_bits_of(old));
}

template <class T, class IsOver>
void __atomic_wait_address(const T* address, IsOver is_over) noexcept {
  for (;;) {
    const T old = __atomic_load_n(address, __ATOMIC_ACQUIRE);
    if (is_over()) return;
    lwsim_atomic_wait(address, sizeof(T), lwsim_bits_of(old));
  }
}

template <class T>
void __atomic_notify_address(const T* address, bool all) noexcept {
  lwsim_atomic_notify(address, all);
}

}  // namespace std
#else
#include_next <bits/atomic_wait.h>
#endif
