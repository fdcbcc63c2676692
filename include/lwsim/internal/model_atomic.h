#ifndef LWSIM_INTERNAL_MODEL_ATOMIC_H_
#define LWSIM_INTERNAL_MODEL_ATOMIC_H_

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <type_traits>

#include "lwsim/internal/site.h"

namespace lwsim::internal {

template <class T>
[[gnu::always_inline]] inline bool SameBytes(const T& a, const T& b) {
  return std::memcmp(&a, &b, sizeof(T)) == 0;  // NOLINT: as std::atomic
}

// One call on an atomic, for a platform that reports steps.
struct AtomicCall {
  const char* name;
  std::memory_order order;
  Site site;
};

// The interface of std::atomic<T>, over a Cell that gives meaning to Load,
// Store, Modify, CompareExchange, Wait and Notify.
template <class T, class Cell>
class ModelAtomic : public Cell {
  using Order = std::memory_order;
  using Difference = std::conditional_t<std::is_pointer_v<T>, ptrdiff_t, T>;
  static constexpr Order kSeqCst = std::memory_order_seq_cst;

 public:
  using value_type = T;
  static constexpr bool is_always_lock_free = true;

  constexpr ModelAtomic() : Cell(T{}) {}
  constexpr ModelAtomic(T value) : Cell(value) {}  // NOLINT: as std::atomic
  ModelAtomic(const ModelAtomic&) = delete;
  ModelAtomic& operator=(const ModelAtomic&) = delete;

  bool is_lock_free() const { return true; }

  [[gnu::always_inline]] T load(Order order = kSeqCst,
                                Site site = Site::Here()) const {
    return this->Load({"load", order, site});
  }
  [[gnu::always_inline]] void store(T value, Order order = kSeqCst,
                                    Site site = Site::Here()) {
    this->Store(value, {"store", order, site});
  }
  [[gnu::always_inline]] T exchange(T value, Order order = kSeqCst,
                                    Site site = Site::Here()) {
    return this->Modify([value](T /*old*/) { return value; },
                        {"exchange", order, site});
  }

  [[gnu::always_inline]] bool compare_exchange_strong(
      T& expected, T desired, Order success, Order failure,
      Site site = Site::Here()) {
    return this->CompareExchange(expected, desired, /*is_weak=*/false, failure,
                                 {"compare_exchange", success, site});
  }
  [[gnu::always_inline]] bool compare_exchange_weak(T& expected, T desired,
                                                    Order success,
                                                    Order failure,
                                                    Site site = Site::Here()) {
    return this->CompareExchange(expected, desired, /*is_weak=*/true, failure,
                                 {"compare_exchange", success, site});
  }
  [[gnu::always_inline]] bool compare_exchange_strong(
      T& expected, T desired, Order order = kSeqCst, Site site = Site::Here()) {
    return compare_exchange_strong(expected, desired, order, OnFailure(order),
                                   site);
  }
  [[gnu::always_inline]] bool compare_exchange_weak(T& expected, T desired,
                                                    Order order = kSeqCst,
                                                    Site site = Site::Here()) {
    return compare_exchange_weak(expected, desired, order, OnFailure(order),
                                 site);
  }

  [[gnu::always_inline]] T fetch_add(Difference amount, Order order = kSeqCst,
                                     Site site = Site::Here()) {
    return this->Modify([amount](T old) { return Plus(old, amount); },
                        {"fetch_add", order, site});
  }
  [[gnu::always_inline]] T fetch_sub(Difference amount, Order order = kSeqCst,
                                     Site site = Site::Here()) {
    return this->Modify([amount](T old) { return Minus(old, amount); },
                        {"fetch_sub", order, site});
  }
  [[gnu::always_inline]] T fetch_and(T bits, Order order = kSeqCst,
                                     Site site = Site::Here()) {
    return this->Modify([bits](T old) { return static_cast<T>(old & bits); },
                        {"fetch_and", order, site});
  }
  [[gnu::always_inline]] T fetch_or(T bits, Order order = kSeqCst,
                                    Site site = Site::Here()) {
    return this->Modify([bits](T old) { return static_cast<T>(old | bits); },
                        {"fetch_or", order, site});
  }
  [[gnu::always_inline]] T fetch_xor(T bits, Order order = kSeqCst,
                                     Site site = Site::Here()) {
    return this->Modify([bits](T old) { return static_cast<T>(old ^ bits); },
                        {"fetch_xor", order, site});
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

  void wait(T old, Order order = kSeqCst, Site site = Site::Here()) const {
    this->Wait(old, {"wait", order, site});
  }
  void notify_one(Site site = Site::Here()) {
    this->Notify(/*all=*/false, site);
  }
  void notify_all(Site site = Site::Here()) {
    this->Notify(/*all=*/true, site);
  }

 private:
  static constexpr Order OnFailure(Order order) {
    if (order == std::memory_order_acq_rel) return std::memory_order_acquire;
    return order == std::memory_order_release ? std::memory_order_relaxed
                                              : order;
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
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_MODEL_ATOMIC_H_
