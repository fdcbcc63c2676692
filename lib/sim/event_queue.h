#ifndef LWSIM_LIB_SIM_EVENT_QUEUE_H_
#define LWSIM_LIB_SIM_EVENT_QUEUE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "base/reservation.h"
#include "lwsim/internal/sim_thread.h"
#include "machine/machine.h"

namespace lwsim::internal::sim {

// Events in order of time, then of id; an id has at most one. Nearly all are
// due within a few places of the front, where a sorted array beats a heap.
//
// Spinners are the exception. Each one's next poll comes just after all the
// others', and hundreds may spin at once. So polls have an array of their own,
// which is filled from the back.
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
  explicit EventQueue(Ticks limit)
      : keys_(kSentinels + kLimit + 1, kNone), front_(&keys_[kSentinels - 1]) {
    *polls_ = kNone;
    Push(limit, kLimit);
  }

  Ticks NextTime() const { return EventOf(std::min(*front_, next_poll_)).time; }

  Event Pop() { return EventOf(*front_ < next_poll_ ? *front_-- : PopPoll()); }

  void Push(Ticks time, int id) { Sink(KeyOf(time, id), ++front_); }

  // As Push and then Pop.
  Event PushAndPop(Ticks time, int id) {
    uint64_t key = KeyOf(time, id);
    if (next_poll_ != kNone) [[unlikely]] {
      Sink(key, ++front_);
      return Pop();
    }
    // The first places take no branch, since none would be predicted.
    uint64_t* const front = front_;
    const uint64_t first = std::min(key, *front);
    key = std::max(key, *front);
#pragma GCC unroll 4
    for (int i = 0; i < kBranchless; ++i) {
      const uint64_t next = front[-i - 1];
      front[-i] = key < next ? key : next;
      key = key < next ? next : key;
    }
    Sink(key, front - kBranchless);
    return EventOf(first);
  }

  // The same, for an event that is probably later than all the other polls.
  Event PushPollAndPop(Ticks time, int id) {
    const uint64_t key = KeyOf(time, id);
    if (polls_end_ == polls_full_) [[unlikely]] {
      MovePollsBack();
    }
    uint64_t* place = polls_end_;
    *++polls_end_ = kNone;
    for (; place != polls_ && place[-1] > key; --place) *place = place[-1];
    *place = key;
    next_poll_ = *polls_;
    return Pop();
  }

  // Requires that the event is there.
  void Cancel(Ticks time, int id) {
    const uint64_t key = KeyOf(time, id);
    if (uint64_t* place = Find(key, front_); *place == key) {
      std::copy(place + 1, front_ + 1, place);
      --front_;
    } else {
      place = std::find(polls_, polls_end_, key);
      std::copy(place + 1, polls_end_ + 1, place);
      --polls_end_;
      next_poll_ = *polls_;
    }
  }

 private:
  static constexpr int kIdBits = 15;
  static_assert(kLimit < 1 << kIdBits);
  static constexpr uint64_t kNone = ~uint64_t{0};
  static constexpr int kBranchless = 3;
  static constexpr int kNear = 8;  // Beyond so many places, a search bisects.
  static constexpr size_t kSentinels = kBranchless + kNear + 1;
  static constexpr int kSparePolls = 256;

  static uint64_t KeyOf(Ticks time, int id) {
    constexpr Ticks kLatest = (Ticks{1} << (64 - kIdBits)) - 1;  // 19 hours.
    return static_cast<uint64_t>(std::min(time, kLatest)) << kIdBits |
           static_cast<uint64_t>(id);
  }
  static Event EventOf(uint64_t key) {
    return {static_cast<Ticks>(key >> kIdBits),
            static_cast<int>(key & ((1 << kIdBits) - 1))};
  }

  // The first place that holds no later key, or else `last`.
  uint64_t* Find(uint64_t key, uint64_t* last) {
    uint64_t* later = &keys_[kSentinels - 1];
    for (ptrdiff_t count = last - later; count > 1; count -= count / 2) {
      later += later[count / 2] > key ? count / 2 : 0;
    }
    return later + 1;
  }

  // Fills the gap at `place` with `key`, or with the earlier keys behind it.
  void Sink(uint64_t key, uint64_t* place) {
    if (place[-1] < key) {
      if (place[-kNear] < key) return SinkFar(key, place);
      do {
        *place = place[-1];
      } while ((--place)[-1] < key);
    }
    *place = key;
  }
  [[gnu::noinline]] void SinkFar(uint64_t key, uint64_t* place) {
    uint64_t* far = Find(key, place - kNear);
    std::copy_backward(far, place, place + 1);
    *far = key;
  }

  uint64_t PopPoll() { return std::exchange(next_poll_, *++polls_); }
  // Uses little more of the array than it needs, to spare the host's cache.
  [[gnu::noinline]] void MovePollsBack() {
    const ptrdiff_t count = polls_end_ - polls_;
    std::memmove(poll_room_.get(), polls_,
                 static_cast<size_t>(count + 1) * sizeof(*polls_));
    polls_ = poll_room_.get();
    polls_end_ = polls_ + count;
    polls_full_ = polls_end_ + count + kSparePolls;
  }

  std::vector<uint64_t> keys_;  // Descending, from the sentinels to front_.
  uint64_t* front_;
  const Reservation<uint64_t> poll_room_ =
      Reserve<uint64_t>(2 * kMaxThreads + kSparePolls + 1);
  uint64_t* polls_ = poll_room_.get();  // Ascending, up to kNone at polls_end_.
  uint64_t* polls_end_ = polls_;
  uint64_t* polls_full_ = polls_;
  uint64_t next_poll_ = kNone;  // A copy of the first.
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_EVENT_QUEUE_H_
