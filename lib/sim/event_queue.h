#ifndef LWSIM_LIB_SIM_EVENT_QUEUE_H_
#define LWSIM_LIB_SIM_EVENT_QUEUE_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "lwsim/internal/sim_thread.h"
#include "machine/machine.h"

namespace lwsim::internal::sim {

// Events in order of time, then of id; an id has at most one. Nearly all are
// due within a few places of the front, where a sorted array beats a heap.
class EventQueue {
 public:
  // Ids below this are threads; a core's timer is this plus the core.
  static constexpr int kFirstTimer = kMaxThreads;
  static constexpr int kLimit = kFirstTimer + kMaxCores;

  struct Event {
    Ticks time;
    int id;
  };

  // The kLimit event, at `limit`, is the last that may be popped.
  explicit EventQueue(Ticks limit) : keys_(kLimit + 2), front_(keys_.data()) {
    *front_ = ~uint64_t{0};
    Push(limit, kLimit);
  }

  Ticks NextTime() const { return static_cast<Ticks>(*front_ >> kIdBits); }

  Event Pop() {
    const uint64_t key = *front_--;
    return {static_cast<Ticks>(key >> kIdBits),
            static_cast<int>(key & ((1 << kIdBits) - 1))};
  }

  void Push(Ticks time, int id) {
    constexpr int kNear = 12;
    const uint64_t key = KeyOf(time, id);
    uint64_t* place = ++front_;
    for (int step = 0; place[-1] < key; --place) {
      if (++step == kNear) {
        uint64_t* far = Find(key, place);
        std::copy_backward(far, place, place + 1);
        place = far;
        break;
      }
      *place = place[-1];
    }
    *place = key;
  }

  // Requires that the event is there.
  void Cancel(Ticks time, int id) {
    uint64_t* place = Find(KeyOf(time, id), front_ + 1);
    std::copy(place + 1, front_ + 1, place);
    --front_;
  }

 private:
  static constexpr int kIdBits = 15;
  static_assert(kLimit < 1 << kIdBits);

  static uint64_t KeyOf(Ticks time, int id) {
    constexpr Ticks kLatest = (Ticks{1} << (64 - kIdBits)) - 1;  // 19 hours.
    return static_cast<uint64_t>(std::min(time, kLatest)) << kIdBits |
           static_cast<uint64_t>(id);
  }
  uint64_t* Find(uint64_t key, uint64_t* end) {
    return std::lower_bound(keys_.data(), end, key, std::greater());
  }

  std::vector<uint64_t> keys_;  // Descending, from a sentinel to front_.
  uint64_t* front_;
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_EVENT_QUEUE_H_
