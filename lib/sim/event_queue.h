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

// Ascending keys, for those that nearly always arrive in order.
class EventLane {
 public:
  static constexpr uint64_t kNone = ~uint64_t{0};

  explicit EventLane(size_t most)
      : room_(Reserve<uint64_t>(2 * most + kSpare + 1)) {
    *end_ = kNone;
  }

  uint64_t first() const { return *begin_; }     // kNone if it is empty.
  uint64_t second() const { return begin_[1]; }  // Requires a first.
  void Pop() { ++begin_; }

  void Push(uint64_t key) {
    if (end_ == full_) [[unlikely]] {
      MoveBack();
    }
    uint64_t* place = end_;
    *++end_ = kNone;
    for (; place != begin_ && place[-1] > key; --place) *place = place[-1];
    *place = key;
  }

  // Requires that it is there.
  void Erase(uint64_t key) {
    uint64_t later = kNone;
    for (uint64_t* place = end_--; later != key;) std::swap(later, *--place);
  }

 private:
  static constexpr int kSpare = 64;

  // Uses little more of the room than it needs, to spare the host's cache.
  [[gnu::noinline]] void MoveBack() {
    const ptrdiff_t count = end_ - begin_;
    std::memmove(room_.get(), begin_,
                 static_cast<size_t>(count + 1) * sizeof(*begin_));
    begin_ = room_.get();
    end_ = begin_ + count;
    full_ = end_ + count + kSpare;
  }

  const Reservation<uint64_t> room_;
  uint64_t* begin_ = room_.get();
  uint64_t* end_ = begin_;
  uint64_t* full_ = begin_;
};

// Events in order of time, then of id; an id has at most one. Most are due
// within a few places of the front, where a sorted array beats a heap. Two
// kinds would go far back in it, and have lanes of their own: the cores'
// timers, which are nearly all cancelled, and the polls of spinners, who take
// turns.
class EventQueue {
 public:
  // Ids below this are threads; a CPU's timer is this plus the CPU.
  static constexpr int kFirstTimer = kMaxThreads;
  static constexpr int kLimit = kFirstTimer + kMaxCpus;

  struct Event {
    Ticks time;
    int id;
  };

  // The kLimit event, at `limit`, is the last that may be popped.
  explicit EventQueue(Ticks limit)
      : keys_(kSentinels + kLimit + 1, kNone), front_(&keys_[kSentinels - 1]) {
    Push(limit, kLimit);
  }

  Ticks NextTime() const {
    return EventOf(std::min(*front_, first_in_lanes_)).time;
  }

  Event Pop() {
    return EventOf(*front_ < first_in_lanes_ ? *front_-- : PopLane());
  }

  void Push(Ticks time, int id) { Sink(KeyOf(time, id), ++front_); }

  // As Push and then Pop.
  Event PushAndPop(Ticks time, int id) {
    uint64_t key = KeyOf(time, id);
    uint64_t* const front = front_;
    const uint64_t first = std::min(key, *front);
    if (first_in_lanes_ < first) [[unlikely]] {
      Sink(key, ++front_);
      return EventOf(PopLane());
    }
    // The first places take no branch, since none would be predicted.
    key ^= *front ^ first;  // The later of the two.
#pragma GCC unroll 4
    for (int i = 0; i < kBranchless; ++i) {
      const uint64_t next = front[-i - 1];
      front[-i] = key < next ? key : next;
      key = key < next ? next : key;
    }
    Sink(key, front - kBranchless);
    return EventOf(first);
  }

  // The same, for a spinner's next look at a line that it has. While the first
  // event is such a poll, take(event, the time of the next) may deal with it,
  // and return the time of that spinner's next poll. Otherwise it returns -1.
  template <class Take>
  Event PushPollAndPop(Ticks time, int id, Take take) {
    polls_.Push(KeyOf(time, id));
    const uint64_t other = std::min(*front_, timers_.first());
    while (polls_.first() < other) {
      const Event poll = EventOf(polls_.first());
      const Ticks next =
          take(poll, EventOf(std::min(other, polls_.second())).time);
      if (next < 0) break;
      polls_.Pop();
      polls_.Push(KeyOf(next, poll.id));
    }
    FindFirstInLanes();
    return Pop();
  }

  // Requires that the event is there.
  void Cancel(Ticks time, int id) {
    const uint64_t key = KeyOf(time, id);
    if (uint64_t* place = Find(key, front_); *place == key) {
      std::copy(place + 1, front_ + 1, place);
      --front_;
    } else {
      polls_.Erase(key);
      FindFirstInLanes();
    }
  }

  void SetTimer(Ticks time, int core) {
    timers_.Push(KeyOf(time, kFirstTimer + core));
    FindFirstInLanes();
  }
  void CancelTimer(Ticks time, int core) {
    timers_.Erase(KeyOf(time, kFirstTimer + core));
    FindFirstInLanes();
  }

 private:
  static constexpr int kIdBits = 15;
  static_assert(kLimit < 1 << kIdBits);
  static constexpr uint64_t kNone = EventLane::kNone;
  static constexpr int kBranchless = 3;
  static constexpr int kNear = 8;  // Beyond so many places, a search bisects.
  static constexpr size_t kSentinels = kBranchless + kNear + 1;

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

  uint64_t PopLane() {
    const uint64_t key = first_in_lanes_;
    (polls_.first() == key ? polls_ : timers_).Pop();
    FindFirstInLanes();
    return key;
  }
  void FindFirstInLanes() {
    first_in_lanes_ = std::min(polls_.first(), timers_.first());
  }

  std::vector<uint64_t> keys_;  // Descending, from the sentinels to front_.
  uint64_t* front_;
  uint64_t first_in_lanes_ = kNone;
  EventLane polls_{kMaxThreads};
  EventLane timers_{kMaxCpus};
};

}  // namespace lwsim::internal::sim

#endif  // LWSIM_LIB_SIM_EVENT_QUEUE_H_
