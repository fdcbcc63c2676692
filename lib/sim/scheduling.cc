// Simulation: whose turn it is.

#include <algorithm>
#include <utility>

#include "sim/simulation.h"

namespace lwsim::internal::sim {
namespace {

// A thread that spins alone would hit in its cache until the time limit, and
// never leave the inline path. So its horizon is at most this far ahead.
constexpr Ticks kCheckupInterval = 100'000 * kTicksPerNs;
// About what so long a run of hits costs the host, in ordinary polls.
constexpr int64_t kPollsPerCheckup = 10'000;

constexpr const char* kLivelock =
    "livelock: threads run, but none gets anywhere";

}  // namespace

inline void Simulation::SetHorizon(Thread& thread) {
  thread.SetHorizon(
      std::min(events_.NextTime(), thread.now + kCheckupInterval));
}

void Simulation::SwitchTo(Thread& next) {
  Thread& previous = *std::exchange(self_, &next);
  sim_thread = IsInSetUp() ? nullptr : &next;
  previous.fiber.SwitchTo(next.fiber);
}

inline bool Simulation::PauseAndMustWait(Thread& thread) {
  thread.now += pause_;
  cores_.AddSpinning(pause_ + std::exchange(thread.last_stall, 0));
  // The next atomic access would wait its turn, but there might be none.
  return ++thread.waits % 16 == 0 && thread.now >= thread.horizon;
}

// Takes a spinner's steps for as long as it is the earliest. They are exactly
// those of Pause and then SimAtomicAccess, which wait where this returns false.
// Returns true once the spin is over.
inline bool Simulation::ContinueSpin(Thread& thread) {
  using Step = Thread::SpinStep;
  const auto* byte = static_cast<const uint8_t*>(thread.awaited);
  const uint64_t number = LineNumberOf(byte);
  SimLine& slot = thread.SlotOf(number);
  const SimAccess access = thread.request_access;
  const Ticks horizon = events_.NextTime();
  thread.SetHorizon(horizon);
  const auto wait_at = [&](Step step) {
    thread.spin_step = step;
    return false;
  };
  for (Step step = thread.spin_step;; step = Step::kPause) {
    if (step == Step::kPause) {
      if (PauseAndMustWait(thread)) return wait_at(Step::kTest);
      step = Step::kTest;
    }
    if (step == Step::kTest && !thread.HitsInTime(slot, number, access)) {
      if (thread.now >= horizon) return wait_at(Step::kRequest);
      step = Step::kRequest;
    }
    if (step == Step::kRequest && !thread.Hits(slot, number, access)) {
      thread.requested = caches_.Request(thread, byte, access);
      if (thread.requested != nullptr) {
        if (thread.now >= horizon) return wait_at(Step::kGrant);
        step = Step::kGrant;
      }
    }
    if (step == Step::kGrant) caches_.Grant(thread, *thread.requested, access);
    thread.now +=
        access == SimAccess::kWrite ? thread.atomic_cost : thread.access_cost;
    if ((*byte & thread.spin_bit) == 0 || --thread.spin_turns_left == 0) {
      thread.spin_step = Step::kNone;
      return true;
    }
  }
}

inline EventQueue::Event Simulation::ParkSpinner(const Thread& thread) {
  if (thread.request_access == SimAccess::kWrite ||
      thread.spin_step == Thread::SpinStep::kGrant) {
    return events_.PushAndPop(thread.now, thread.index);
  }
  events_.PushPoll(thread.now, thread.index);
  return events_.Pop();
}

// What a thread would do on its turn, only to wait again, is done for it here:
// joining a line's queue, and failing to get a spinlock. That spares a switch.
inline Thread& Simulation::NextToExecute(EventQueue::Event event) {
  for (;;) {
    Thread* thread = event.id < EventQueue::kFirstTimer
                         ? threads_[static_cast<size_t>(event.id)]
                         : nullptr;
    if (thread == nullptr || thread->state != Thread::State::kRunning)
        [[unlikely]] {
      OnOtherEvent(event);
      event = events_.Pop();
    } else if (thread->spin_step != Thread::SpinStep::kNone) {
      if (ContinueSpin(*thread)) return *thread;
      event = ParkSpinner(*thread);
    } else {
      const void* request = std::exchange(thread->request, nullptr);
      if (request == nullptr) return *thread;
      thread->requested =
          caches_.Request(*thread, request, thread->request_access);
      if (thread->requested == nullptr || thread->now < events_.NextTime()) {
        return *thread;
      }
      event = events_.PushAndPop(thread->now, thread->index);
    }
  }
}

[[gnu::noinline]] void Simulation::OnOtherEvent(EventQueue::Event event) {
  if (event.id == EventQueue::kLimit) Abort("the time limit was reached");
  if (event.id >= EventQueue::kFirstTimer) {
    return cores_.OnTimer(event.id - EventQueue::kFirstTimer, event.time);
  }
  Thread& sleeper = *threads_[static_cast<size_t>(event.id)];
  if (sleeper.list != nullptr) Remove(*sleeper.list, sleeper);
  sleeper.timed_out = true;
  EndSleep(sleeper);
  cores_.Wake(sleeper, event.time);
}

[[gnu::noinline, gnu::flatten]] void Simulation::RunFrom(
    EventQueue::Event event) {
  Thread& next = NextToExecute(event);
  SetHorizon(next);
  if (&next != self_) SwitchTo(next);
}

void Simulation::SwitchToNext() { RunFrom(events_.Pop()); }

void Simulation::Reschedule() {
  RunFrom(events_.PushAndPop(self_->now, self_->index));
}

// The thread has reached a horizon that is no event. Returns whether the inline
// test would have passed without it, so that a checkup changes no result.
[[gnu::noinline]] bool Simulation::HitsPastCheckup(const void* address,
                                                   SimAccess access) {
  Thread& self = *self_;
  CountPoll(kPollsPerCheckup);
  SetHorizon(self);
  const uint64_t number = LineNumberOf(address);
  SimLine& line = self.SlotOf(number);
  return self.Hits(line, number, access) &&
         self.now <
             events_.NextTime() + (line.requests == 0 ? self.lookahead : 0);
}

void Simulation::AccessAtomic(const void* address, SimAccess access) {
  Thread& self = *self_;
  self.awaited = address;
  if (self.now >= self.horizon) {
    if (self.horizon < events_.NextTime() && HitsPastCheckup(address, access))
        [[unlikely]] {
      return;
    }
    CountPoll();
    self.request = address;
    self.request_access = access;
    Reschedule();
  } else {
    self.requested = caches_.Request(self, address, access);
    if (self.now >= self.horizon) Reschedule();
  }
  if (self.requested != nullptr) caches_.Grant(self, *self.requested, access);
}

void Simulation::AccessPlain(const void* address, size_t size,
                             SimAccess access) {
  if (options_.order_plain_accesses) [[unlikely]] {
    WaitForTurn();
  }
  caches_.AccessPlain(*self_, address, size, access);
}

void Simulation::CountWait(const char* kind) {
  self_->wait_kind = kind;
  ++self_->waits;
  if (wait_watchdog_.Count(1)) Audit(wait_watchdog_);
}

[[gnu::noinline]] void Simulation::Audit(Watchdog& watchdog) {
  if (!watchdog.FindsLivelock(threads_, self_->now)) return;
  for (Thread* thread : threads_) {
    // Those who never pause have not said what they are doing.
    if (std::string_view(thread->wait_kind) == "running" &&
        thread->now <= options_.time_limit.count() * kTicksPerNs) {
      thread->wait_kind = "spinning";
    }
  }
  Abort(kLivelock);
}

void Simulation::CheckThatTimePasses() {
  if (std::exchange(self_->clock_when_checked, self_->now) != self_->now)
    return;
  self_->wait_kind = "reading the clock, which only work and waits advance";
  Abort(kLivelock);
}

// Time stands still, so nothing else can change what it reads.
void Simulation::FailSpinOfSetUp() {
  Abort("livelock: the set-up spins while no thread is running");
}

void Simulation::Work(Ticks duration) {
  Thread& self = *self_;
  // While its cache refills, a backend runs at half speed.
  const Ticks refill =
      self.context.is_backend ? std::min(duration, self.refill) : 0;
  self.refill -= refill;
  self.now += duration + refill;
  self.LoseCode();
  self.last_stall = 0;
  ++self.effects;
  WaitForTurn();
}

void Simulation::Pause() {
  self_->wait_kind = "spinning";
  if (IsInSetUp()) return CountWait(self_->wait_kind);
  const bool must_wait = PauseAndMustWait(*self_);
  if (wait_watchdog_.Count(1)) Audit(wait_watchdog_);
  if (must_wait) Reschedule();
}

int Simulation::Spin(const uint8_t* byte, uint8_t bit, SimAccess access,
                     int most_turns) {
  Thread& self = *self_;
  const uint64_t waits_before = self.waits;
  self.wait_kind = "spinning";
  self.awaited = byte;
  self.request_access = access;
  self.spin_step = Thread::SpinStep::kPause;
  self.spin_bit = bit;
  self.spin_turns_left = most_turns;
  RunFrom({self.now, self.index});
  const auto turns = static_cast<int>(self.waits - waits_before);
  if (wait_watchdog_.Count(turns)) Audit(wait_watchdog_);
  return turns;
}

void Simulation::Yield() {
  CountWait("yielding");
  if (IsInSetUp()) return;
  WaitForTurn();
  if (cores_.Yield(*self_)) return SwitchToNext();
  self_->now += system_call_;
  cores_.AddSpinning(system_call_);
}

bool Simulation::Sleep(SimWaitList* list, Ticks timeout, const char* kind) {
  CountWait(kind);
  Thread& self = *self_;
  if (IsInSetUp()) {
    if (timeout == kForever) {
      Abort("deadlock: the set-up waits while no thread is running");
    }
    self.now += timeout;
    if (self.now > kLongestSimulation.count() * kTicksPerNs) {
      Abort("the time limit was reached in a sleep of the set-up");
    }
    return false;
  }
  self.list = list;
  self.timed_out = false;
  if (list != nullptr) InsertAfter(*list, list->last, self);
  self.state =
      timeout == kForever ? Thread::State::kBlocked : Thread::State::kAsleep;
  if (timeout != kForever) {
    ++self.effects;  // It may be about to do anything.
    self.wake_at = self.now + timeout;
    events_.Push(self.wake_at, self.index);
  }
  if (timeout == kForever || self.RestsInBackground()) --active_;
  LeaveCore();
  return !self.timed_out;
}

void Simulation::LeaveCore() {
  cores_.Leave(*self_);
  if (active_ == 0) Abort("deadlock: every thread waits for another");
  SwitchToNext();
}

void Simulation::EndSleep(Thread& thread) {
  if (thread.state == Thread::State::kBlocked || thread.RestsInBackground()) {
    ++active_;
  }
  thread.list = nullptr;
  thread.wait_kind = "running";
}

void Simulation::WakeFirst(SimWaitList& list, bool hands_off) {
  Thread& thread = Remove(list, *list.first);
  if (thread.state == Thread::State::kAsleep) {
    events_.Cancel(thread.wake_at, thread.index);
  }
  EndSleep(thread);
  if (hands_off) {
    cores_.QueueBehind(thread, *self_);
  } else {
    cores_.Wake(thread, self_->now);
  }
  self_->now += wake_call_;
  SetHorizon(*self_);
}

// The caller's load has only just taken effect, and it has not let go since. It
// joins the list at once, so that no notification can come in between.
void Simulation::WaitOnAtomic(const void* address) {
  self_->awaited = address;
  Sleep(&atomic_waiters_[address], kForever, "waiting on an atomic");
}

void Simulation::NotifyAtomic(const void* address, bool all) {
  ++self_->effects;
  WaitForTurn();
  const auto found = atomic_waiters_.find(address);
  if (found == atomic_waiters_.end()) return;
  SimWaitList& waiters = found->second;
  if (!all && waiters.first != waiters.last) return WakeFirst(waiters);
  // Those who come while these are being woken wait for the next notification.
  SimWaitList woken = atomic_waiters_.extract(found).mapped();
  while (woken.first != nullptr) {
    WaitForTurn();
    WakeFirst(woken);
  }
}

}  // namespace lwsim::internal::sim
