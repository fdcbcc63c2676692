// Ways to keep shared structures in the platform's memory.

#ifndef LWSIM_LIB_PLATFORM_MEMORY_H_
#define LWSIM_LIB_PLATFORM_MEMORY_H_

#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>

#include "base/reservation.h"
#include "lwsim/platform.h"

namespace lwsim::internal {

inline constexpr size_t kCacheLine = 64;

// Tells the host that `address` will soon be used. It changes no result, and
// natively does nothing, since the server would not.
template <Platform P>
[[gnu::always_inline]] inline void Prefetch(
    [[maybe_unused]] const void* address) {
  if constexpr (requires { P::Prefetch(address); }) P::Prefetch(address);
}

// A base for classes whose objects go in the platform's memory.
template <Platform P>
struct InPlatformMemory {
  // NOLINTBEGIN(misc-new-delete-overloads): the sized delete is the partner.
  static void* operator new(size_t size) { return P::Allocate(size); }
  // NOLINTEND(misc-new-delete-overloads)
  static void operator delete(void* address, size_t size) {
    P::Free(address, size);
  }
};

template <Platform P, class T>
struct PlatformAllocator {
  using value_type = T;

  PlatformAllocator() = default;
  template <class U>
  explicit PlatformAllocator(const PlatformAllocator<P, U>& /*other*/) {}

  T* allocate(size_t count) {
    return static_cast<T*>(P::Allocate(count * sizeof(T)));
  }
  void deallocate(T* address, size_t count) {
    P::Free(address, count * sizeof(T));
  }
  bool operator==(const PlatformAllocator&) const = default;
};

// An array of a type whose initial state is all zero bytes and which needs no
// destructor. Elements cost nothing until touched.
template <Platform P, class T>
class ZeroedArray {
 public:
  ZeroedArray(size_t size, std::string_view label)
      : data_(static_cast<T*>(P::Allocate(size * sizeof(T)))), size_(size) {
    P::Label(data_, size * sizeof(T), label);
  }
  ZeroedArray(const ZeroedArray&) = delete;
  ZeroedArray& operator=(const ZeroedArray&) = delete;
  ~ZeroedArray() { P::Free(data_, size_ * sizeof(T)); }

  T& operator[](size_t index) const { return data_[index]; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  size_t size() const { return size_; }

  // Takes the page faults of the first `count` elements now, outside any lock.
  // Requires that they are still unused.
  void Prefault(size_t count) const {
    UseHugePages(data_, count * sizeof(T));
    std::memset(static_cast<void*>(data_), 0, count * sizeof(T));
  }

 private:
  T* const data_;
  const size_t size_;
};

// An array whose elements are constructed and destroyed.
template <Platform P, class T>
class ObjectArray : public ZeroedArray<P, T> {
 public:
  ObjectArray(size_t size, std::string_view label)
      : ZeroedArray<P, T>(size, label) {
    std::uninitialized_value_construct(this->begin(), this->end());
  }
  ~ObjectArray() { std::destroy(this->begin(), this->end()); }
};

// Shared data that PostgreSQL reads or writes without a lock, on purpose, where
// a stale value or a lost update does no harm. It orders nothing.
template <Platform P, class T>
class Racy {
 public:
  Racy() = default;
  explicit Racy(T value) : value_(value) {}

  [[gnu::always_inline]] T get() const {
    if constexpr (requires { value_.LoadAsPlain(); }) {
      return value_.LoadAsPlain();
    } else {
      return value_.load(std::memory_order_relaxed);
    }
  }
  [[gnu::always_inline]] void set(T value) {
    if constexpr (requires { value_.StoreAsPlain(value); }) {
      value_.StoreAsPlain(value);
    } else {
      value_.store(value, std::memory_order_relaxed);
    }
  }

 private:
  Atomic<P, T> value_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_MEMORY_H_
