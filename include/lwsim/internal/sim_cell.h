#ifndef LWSIM_INTERNAL_SIM_CELL_H_
#define LWSIM_INTERNAL_SIM_CELL_H_

#include <atomic>

#include "lwsim/internal/model_atomic.h"
#include "lwsim/internal/sim_thread.h"

namespace lwsim::internal {

// Counts a `blk`.
void SimBeginWait();
// Sleeps until notified. The caller has just found the value unchanged.
void SimWait(const void* address);
void SimNotify(const void* address, bool all);

// An atomic on the simulated machine. All threads take turns on one real one,
// so a bare value will do, and every ordering is sequentially consistent.
template <class T>
class SimCell {
 public:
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

 protected:
  constexpr explicit SimCell(T value) : value_(value) {}

  [[gnu::always_inline]] T Load(AtomicCall /*call*/) const {
    SimAtomicAccess(this, SimAccess::kRead, /*is_locked=*/false);
    return value_;
  }
  [[gnu::always_inline]] void Store(T value, AtomicCall call) {
    SimAtomicAccess(this, SimAccess::kWrite,
                    call.order == std::memory_order_seq_cst);
    Set(value);
  }
  template <class Change>
  [[gnu::always_inline]] T Modify(Change change, AtomicCall /*call*/) {
    SimAtomicAccess(this, SimAccess::kWrite, /*is_locked=*/true);
    const T old = value_;
    Set(change(old));
    return old;
  }
  // As in hardware, a failure takes the line too.
  bool CompareExchange(T& expected, T desired, bool /*is_weak*/,
                       std::memory_order /*failure*/, AtomicCall call) {
    const T wanted = expected;
    expected = Modify(
        [&](T old) { return SameBytes(old, wanted) ? desired : old; }, call);
    return SameBytes(expected, wanted);
  }
  void Wait(T old, AtomicCall call) const {
    SimBeginWait();
    while (SameBytes(Load(call), old)) SimWait(this);
  }
  void Notify(bool all, Site /*site*/) { SimNotify(this, all); }

 private:
  void Set(T value) {
    if (SimThread* self = sim_thread) [[likely]] {
      self->effects += SameBytes(value, value_) ? 0U : 1U;
    } else if (!SameBytes(value, value_)) {
      sim_set_up_polls = 0;
    }
    value_ = value;
  }

  alignas(std::atomic<T>) T value_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_SIM_CELL_H_
