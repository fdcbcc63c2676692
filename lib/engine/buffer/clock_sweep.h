// Finding a buffer to reuse: first those that have never been used, and then a
// clock hand that lowers each usage count that it passes.
//
// Two backends may pick the same victim, or lose a step of the hand. But the
// hand only says where to look: a buffer is claimed in its header, so neither
// does any harm. That is why the lock around the search could shrink, and then
// go.

#ifndef LWSIM_LIB_ENGINE_BUFFER_CLOCK_SWEEP_H_
#define LWSIM_LIB_ENGINE_BUFFER_CLOCK_SWEEP_H_

#include <algorithm>
#include <cstdint>
#include <optional>

#include "config/settings.h"
#include "engine/buffer/buffer_headers.h"
#include "locks/lock_array.h"

namespace lwsim::internal {

template <Platform P>
class ClockSweep {
 public:
  // Neither count wraps around.
  struct Position {
    uint64_t steps;
    uint64_t allocations;
    bool has_unused_buffers;
  };

  ClockSweep(const BufferHeaders<P>& headers, const Settings& settings,
             const LockChoices& locks)
      : headers_(headers),
        sweep_(settings.buffer_sweep),
        has_free_list_(settings.buffer_free_list),
        looks_first_(settings.buffer_unlocked_look),
        lwlock_(kBufFreelistLock, locks),
        meter_(kStrategySpinlock, locks) {
    P::Label(&spinlock_, kCacheLine, "clock hand");
  }

  // Returns a victim, pinned. There always is one, since there are more buffers
  // than all the backends can pin.
  BufferId StrategyGetBuffer() {
    if (sweep_ != BufferSweep::kLwlock) {
      allocations_.fetch_add(1, std::memory_order_relaxed);
      return Search();
    }
    if (looks_first_ && !MayHaveFree()) {
      const auto id = static_cast<BufferId>(hand_.load(kRelaxed) % size());
      if (headers_.Peek(id).IsReusable() && Claim(id)) {
        Step(hand_);
        Step(allocations_);
        return id;
      }
    }
    const Hold hold(lwlock_[0], kExclusive);
    Step(allocations_);
    return Search();
  }

  // With no lock, so it may be stale.
  uint64_t BuffersUsed() const {
    return std::min<uint64_t>(allocations_.load(kRelaxed), size());
  }

  // StrategySyncStart, for the background writer.
  Position Look() {
    std::optional<Hold<LockRef<P>>> hold;
    std::optional<SpinHold<P>> spin;
    if (sweep_ != BufferSweep::kLwlock) {
      spin.emplace(meter_, spinlock_);
    } else if (!looks_first_) {
      hold.emplace(lwlock_[0], kExclusive);
    }
    const uint64_t steps = hand_.load(kRelaxed);
    return {steps, allocations_.load(kRelaxed),
            has_free_list_ ? MayHaveFree() : steps < size()};
  }

 private:
  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;

  static uint64_t Step(Atomic<P, uint64_t>& counter) {
    const uint64_t value = counter.load(kRelaxed);
    counter.store(value + 1, kRelaxed);
    return value;
  }

  size_t size() const { return headers_.size(); }
  bool MayHaveFree() const {
    return has_free_list_ && first_free_.load(kRelaxed) < size();
  }

  BufferId Search() {
    std::optional<BufferId> id;
    while ((id = PopFree())) {
      if (Claim(*id)) return *id;
    }
    while (!Claim(*(id = ClockSweepTick()))) {
    }
    return *id;
  }

  std::optional<BufferId> PopFree() {
    if (!has_free_list_ || (looks_first_ && !MayHaveFree())) {
      return std::nullopt;
    }
    std::optional<SpinHold<P>> spin;
    if (sweep_ != BufferSweep::kLwlock) spin.emplace(meter_, spinlock_);
    if (!MayHaveFree()) return std::nullopt;
    return static_cast<BufferId>(Step(first_free_));
  }

  BufferId ClockSweepTick() {
    std::optional<SpinHold<P>> spin;
    if (sweep_ == BufferSweep::kSpinlock) spin.emplace(meter_, spinlock_);
    const uint64_t step = sweep_ == BufferSweep::kAtomic
                              ? hand_.fetch_add(1, kRelaxed)
                              : Step(hand_);
    return static_cast<BufferId>(step % size());
  }

  // Pins the buffer if it is reusable, and otherwise ages it.
  bool Claim(BufferId id) {
    const auto claim = [](BufferState& state) {
      if (state.IsReusable()) {
        state.pins = 1;
      } else if (state.pins == 0) {
        --state.usage;
      }
    };
    return headers_.Change(id, claim).IsReusable();
  }

  const BufferHeaders<P>& headers_;
  const BufferSweep sweep_;
  const bool has_free_list_;
  const bool looks_first_;
  const LockArray<P> lwlock_;
  const SpinMeter<P> meter_;

  alignas(kCacheLine) SpinLock<P> spinlock_;
  Atomic<P, uint64_t> first_free_{0};  // The free list is those from here on.
  Atomic<P, uint64_t> hand_{0};
  Atomic<P, uint64_t> allocations_{0};
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_BUFFER_CLOCK_SWEEP_H_
