// The textbook ticket lock, as a baseline: exclusive, first come first served,
// and it never sleeps. Every waiter polls one word, so each release costs a
// transfer for each of them; and it stalls whenever the next is not running.

#ifndef LWSIM_LOCKS_SPIN_TICKET_LOCK_H_
#define LWSIM_LOCKS_SPIN_TICKET_LOCK_H_

#include <atomic>
#include <cstdint>

#include "lwsim/platform.h"

namespace lwsim {

// Each acquire of serving_ pairs with the release in unlock.
template <Platform P>
class SpinTicketLock {
 public:
  static constexpr bool kIsFair = true;

  void lock() {
    const uint32_t mine = next_.fetch_add(1, std::memory_order_relaxed);
    while (serving_.load(std::memory_order_acquire) != mine) P::Pause();
  }
  bool try_lock() {
    uint32_t ticket = serving_.load(std::memory_order_acquire);
    return next_.compare_exchange_strong(ticket, ticket + 1,
                                         std::memory_order_relaxed);
  }
  void unlock() {
    serving_.store(serving_.load(std::memory_order_relaxed) + 1,
                   std::memory_order_release);
  }

 private:
  Atomic<P, uint32_t> next_{0};
  Atomic<P, uint32_t> serving_{0};
};

}  // namespace lwsim

#endif  // LWSIM_LOCKS_SPIN_TICKET_LOCK_H_
