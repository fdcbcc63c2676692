#ifndef LWSIM_INTERNAL_SIM_CELL_H_
#define LWSIM_INTERNAL_SIM_CELL_H_

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "lwsim/internal/model_atomic.h"
#include "lwsim/internal/sim_thread.h"

namespace lwsim::internal {

// Counts a `blk`.
void SimBeginWait();
// Sleeps until notified. The caller has just found the value unchanged.
void SimWait(const void* address);
void SimNotify(const void* address, bool all);
// Pauses and then accesses `byte`, until `bit` is clear there, but from 1 to
// `most_turns` times. Returns how many, as the last access takes effect.
int SimSpin(const uint8_t* byte, uint8_t bit, SimAccess access, int most_turns);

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

  // Turns of a spin loop, which the scheduler takes without switching to the
  // spinner: each is a Pause, and then a load that finds `bit` set or an
  // exchange(1) that returns 1. It takes at most `most_turns`, adds them to
  // `turns`, and returns whether the last one ended the loop.
  bool SpinOnLoad(T bit, int most_turns, int& turns) const {
    return Spin(bit, SimAccess::kRead, most_turns, turns);
  }
  bool SpinOnExchange(int most_turns, int& turns) {
    if (!Spin(1, SimAccess::kWrite, most_turns, turns)) return false;
    Set(sim_thread, 1);
    return true;
  }

 protected:
  constexpr explicit SimCell(T value) : value_(value) {}

  [[gnu::always_inline]] T Load(AtomicCall /*call*/) const {
    SimAtomicAccess(this, SimAccess::kRead, /*is_locked=*/false);
    return value_;
  }
  [[gnu::always_inline]] void Store(T value, AtomicCall call) {
    Set(SimAtomicAccess(this, SimAccess::kWrite,
                        call.order == std::memory_order_seq_cst),
        value);
  }
  template <class Change>
  [[gnu::always_inline]] T Modify(Change change, AtomicCall /*call*/) {
    SimThread* self =
        SimAtomicAccess(this, SimAccess::kWrite, /*is_locked=*/true);
    const T old = value_;
    Set(self, change(old));
    return old;
  }
  // As in hardware, a failure takes the line too.
  [[gnu::always_inline]] bool CompareExchange(T& expected, T desired,
                                              bool /*is_weak*/,
                                              std::memory_order /*failure*/,
                                              AtomicCall call) {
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
  bool Spin(T bit, SimAccess access, int most_turns, int& turns) const {
    if (sim_thread == nullptr || most_turns <= 0) return false;
    const auto mask = std::bit_cast<std::array<uint8_t, sizeof(T)>>(bit);
    size_t at = 0;
    while (mask[at] == 0) ++at;
    turns += SimSpin(reinterpret_cast<const uint8_t*>(&value_) + at, mask[at],
                     access, std::min<int>(most_turns, INT16_MAX));
    return (value_ & bit) == 0;
  }

  [[gnu::always_inline]] void Set(SimThread* self, T value) {
    if (self != nullptr) [[likely]] {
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
