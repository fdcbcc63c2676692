#ifndef LWSIM_INTERNAL_CHECK_CELL_H_
#define LWSIM_INTERNAL_CHECK_CELL_H_

#include <atomic>
#include <cstdint>
#include <cstring>

#include "lwsim/internal/model_atomic.h"

namespace lwsim::internal {

// All zero for a zero that has not been used yet.
struct CheckWord {
  static constexpr uint64_t kInUse = 0xa70a'1c00'11fe'c0de;
  static constexpr uint64_t kEnded = ~kInUse;

  uint64_t bits = 0;  // The latest value.
  // Tells a new atomic from an earlier one at its address, and from garbage.
  uint64_t mark = 0;
};

uint64_t CheckLoad(CheckWord& word, const AtomicCall& call);
void CheckStore(CheckWord& word, uint64_t bits, const AtomicCall& call);
// Lets other threads run. The caller then reads word.bits, and calls the
// second.
void CheckBeginModify(CheckWord& word, const AtomicCall& call);
void CheckEndModify(CheckWord& word, uint64_t bits, const AtomicCall& call);
bool CheckCompareExchange(CheckWord& word, uint64_t& expected, uint64_t desired,
                          bool is_weak, std::memory_order failure,
                          const AtomicCall& call);
void CheckWait(CheckWord& word, uint64_t old, const AtomicCall& call);
void CheckNotify(CheckWord& word, bool all, Site site);

// An atomic under the checker, which keeps its earlier values.
template <class T>
class CheckCell {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
  static constexpr size_t kSize = sizeof(T);
  static_assert(kSize <= sizeof(uint64_t),
                "a checked atomic has at most 8 bytes");

 protected:
  explicit CheckCell(T value) : word_{BitsOf(value)} {}

  T Load(AtomicCall call) const { return ValueOf(CheckLoad(word_, call)); }
  void Store(T value, AtomicCall call) {
    CheckStore(word_, BitsOf(value), call);
  }
  template <class Change>
  T Modify(Change change, AtomicCall call) {
    CheckBeginModify(word_, call);
    const T old = ValueOf(word_.bits);
    CheckEndModify(word_, BitsOf(change(old)), call);
    return old;
  }
  bool CompareExchange(T& expected, T desired, bool is_weak,
                       std::memory_order failure, AtomicCall call) {
    uint64_t bits = BitsOf(expected);
    const bool exchanged = CheckCompareExchange(word_, bits, BitsOf(desired),
                                                is_weak, failure, call);
    expected = ValueOf(bits);
    return exchanged;
  }
  void Wait(T old, AtomicCall call) const {
    CheckWait(word_, BitsOf(old), call);
  }
  void Notify(bool all, Site site) { CheckNotify(word_, all, site); }

 private:
  static uint64_t BitsOf(T value) {
    uint64_t bits = 0;
    std::memcpy(&bits, &value, kSize);
    return bits;
  }
  static T ValueOf(uint64_t bits) {
    T value{};
    std::memcpy(static_cast<void*>(&value), &bits, kSize);
    return value;
  }

  mutable CheckWord word_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_INTERNAL_CHECK_CELL_H_
