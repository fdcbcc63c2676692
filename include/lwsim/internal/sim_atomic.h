#ifndef LWSIM_INTERNAL_SIM_ATOMIC_H_
#define LWSIM_INTERNAL_SIM_ATOMIC_H_

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "lwsim/internal/sim_thread.h"

namespace lwsim::internal {

// Counts a `blk`.
void SimBeginWait();
// Sleeps until notified. The caller has just found the value unchanged.
void SimWait(const void* address);
void SimNotify(const void* address, bool all);

// std::atomic on the simulated machine. All threads take turns on one real
// one, so a bare value will do, and every ordering is sequentially consistent.
template <class T>
class SimAtomic {
  using Order = std::memory_order;
  static constexpr Order kSeqCst = std::memory_order_seq_cst;
  using Difference = std::conditional_t<std::is_pointer_v<T>, ptrdiff_t, T>;

 public:
  using value_type = T;
  static constexpr bool is_always_lock_free = true;

  constexpr SimAtomic() = default;
  constexpr SimAtomic(T value) : value_(value) {}  // NOLINT: as std::atomic
  SimAtomic(const SimAtomic&) = delete;
  SimAtomic& operator=(const SimAtomic&) = delete;

  bool is_lock_free() const { return true; }

  T load(Order /*order*/ = kSeqCst) const {
    SimAtomicAccess(this, SimAccess::kRead, /*is_locked=*/false);
    return value_;
  }
  void store(T value, Order order = kSeqCst) {
    SimAtomicAccess(this, SimAccess::kWrite, /*is_locked=*/order == kSeqCst);
    Set(value);
  }
  T exchange(T value, Order /*order*/ = kSeqCst) {
    return Modify([value](T /*old*/) { return value; });
  }
  // As in hardware, a failure takes the line too.
  bool compare_exchange_strong(T& expected, T desired,
                               Order /*success*/ = kSeqCst,
                               Order /*failure*/ = kSeqCst) {
    const T wanted = expected;
    expected = Modify([&](T old) { return Same(old, wanted) ? desired : old; });
    return Same(expected, wanted);
  }
  bool compare_exchange_weak(T& expected, T desired,
                             Order /*success*/ = kSeqCst,
                             Order /*failure*/ = kSeqCst) {
    return compare_exchange_strong(expected, desired);
  }

  T fetch_add(Difference amount, Order /*order*/ = kSeqCst) {
    return Modify([amount](T old) { return Plus(old, amount); });
  }
  T fetch_sub(Difference amount, Order /*order*/ = kSeqCst) {
    return Modify([amount](T old) { return Minus(old, amount); });
  }
  T fetch_and(T bits, Order /*order*/ = kSeqCst) {
    return Modify([bits](T old) { return static_cast<T>(old & bits); });
  }
  T fetch_or(T bits, Order /*order*/ = kSeqCst) {
    return Modify([bits](T old) { return static_cast<T>(old | bits); });
  }
  T fetch_xor(T bits, Order /*order*/ = kSeqCst) {
    return Modify([bits](T old) { return static_cast<T>(old ^ bits); });
  }

  // NOLINTBEGIN: as std::atomic
  operator T() const { return load(); }
  T operator=(T value) { return store(value), value; }
  T operator++(int) { return fetch_add(1); }
  T operator--(int) { return fetch_sub(1); }
  // NOLINTEND
  T operator++() { return *this += 1; }
  T operator--() { return *this -= 1; }
  T operator+=(Difference amount) { return Plus(fetch_add(amount), amount); }
  T operator-=(Difference amount) { return Minus(fetch_sub(amount), amount); }
  T operator&=(T bits) { return static_cast<T>(fetch_and(bits) & bits); }
  T operator|=(T bits) { return static_cast<T>(fetch_or(bits) | bits); }
  T operator^=(T bits) { return static_cast<T>(fetch_xor(bits) ^ bits); }

  void wait(T old, Order /*order*/ = kSeqCst) const {
    SimBeginWait();
    while (Same(load(), old)) SimWait(this);
  }
  void notify_one() { SimNotify(this, /*all=*/false); }
  void notify_all() { SimNotify(this, /*all=*/true); }

  // For the library's own use: accesses that cost as much, but are not put in
  // order of time, for values on which no thread waits.
  [[gnu::always_inline]] T LoadAsPlain() const {
    SimPlainAccess(this, sizeof(T), SimAccess::kRead);
    return value_;
  }
  [[gnu::always_inline]] void StoreAsPlain(T value) {
    SimPlainAccess(this, sizeof(T), SimAccess::kWrite);
    value_ = value;
  }

 private:
  static bool Same(const T& a, const T& b) {
    return std::memcmp(&a, &b, sizeof(T)) == 0;  // NOLINT: as std::atomic
  }
  // Signed atomics wrap around.
  static T Plus(T value, Difference amount) {
    if constexpr (std::integral<T>) {
      __builtin_add_overflow(value, amount, &value);
      return value;
    } else {
      return value + amount;
    }
  }
  static T Minus(T value, Difference amount) {
    if constexpr (std::integral<T>) {
      __builtin_sub_overflow(value, amount, &value);
      return value;
    } else {
      return value - amount;
    }
  }

  void Set(T value) {
    if (SimThread* self = sim_thread)
      self->effects += Same(value, value_) ? 0U : 1U;
    value_ = value;
  }
  template <class Change>
  T Modify(Change change) {
    SimAtomicAccess(this, SimAccess::kWrite, /*is_locked=*/true);
    const T old = value_;
    Set(change(old));
    return old;
  }

  alignas(std::atomic<T>) T value_{};
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_SIM_ATOMIC_H_
