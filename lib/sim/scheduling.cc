// Simulation: whose turn it is.

#include <algorithm>
#include <utility>

#include "sim/simulation.h"

namespace lwsim::internal::sim {
namespace {

// About what the hits between two checkups cost the host, in ordinary polls.
constexpr int64_t kPollsPerCheckup = 10'000;

// A spinner's next atomic access would wait its turn, but there might be none.
// So one pause in so many does.
constexpr uint64_t kPausesPerTurn = 16;

// Less than this cannot run through an instruction cache's worth of code.
constexpr Ticks kWorkThatEvictsCode = 3000 * kTicksPerNs;

using Step = Thread::Step;

constexpr const char* kLivelock =
    "livelock: threads run, but none gets anywhere";

}  // namespace

void Simulation::SwitchTo(Thread& next) {
  Thread& previous = *std::exchange(self_, &next);
  sim_thread = next.timed;
  previous.fiber.SwitchTo(next.fiber);
}

inline bool Simulation::PauseAndMustWait(Thread& thread) {
  thread.now += pause_;
  thread.is_pausing = true;
  cores_.AddSpinning(pause_ + std::exchange(thread.last_stall, 0));
  return ++thread.waits % kPausesPerTurn == 0 && thread.now >= thread.horizon;
}

// Requires the turn. Joins the queue for the line at `awaited`, unless it hits.
// Returns whether it has the line; if not, another event comes before the
// grant.
inline bool Simulation::Request(Thread& thread, SimAccess access) {
  SimLine* line = caches_.Request(thread, thread.awaited, access);
  if (line == nullptr) return true;
  thread.requested = line;
  if (thread.now >= events_.NextTime()) return false;
  caches_.Grant(thread, *line, access);
  return true;
}

// Takes a spinner's turns for as long as it is the earliest. Each is exactly a
// Pause and a SimAtomicAccess, and this returns false where those would wait.
template <SimAccess kAccess>
inline bool Simulation::ContinueSpin(Thread& thread) {
  const auto* byte = static_cast<const uint8_t*>(thread.awaited);
  const uint64_t number = LineNumberOf(byte);
  SimLine& slot = thread.SlotOf(number);
  const Ticks cost =
      kAccess == SimAccess::kWrite ? thread.atomic_cost : thread.access_cost;
  thread.SetHorizon(events_.NextTime());
  for (;;) {
    if (thread.step == Step::kSpinGrant) {
      caches_.Grant(thread, *thread.requested, kAccess);
      thread.step = Step::kSpinRequest;
    } else if (!thread.Hits(slot, number, kAccess) &&
               !Request(thread, kAccess)) {
      thread.step = Step::kSpinGrant;
      return false;
    }
    thread.now += cost;
    if ((*byte & thread.spin_bit) == 0 || --thread.spin_turns_left == 0) {
      thread.step = Step::kNone;
      return true;
    }
    if (PauseAndMustWait(thread) ||
        (thread.now >= thread.horizon &&
         !thread.HitsInTime(slot, number, kAccess))) {
      return false;
    }
  }
}

// Queues a spinner's poll, and pops the next event. In a storm most events are
// polls of this same line that hit and find the bit still set. For those, this
// is ContinueSpin with all that cannot happen left out.
[[gnu::noinline, gnu::flatten]] EventQueue::Event Simulation::PollInVain(
    const Thread& first) {
  const auto* byte = static_cast<const uint8_t*>(first.awaited);
  const uint64_t number = LineNumberOf(byte);
  SimLine& slot = first.SlotOf(number);
  const uint8_t set_bits =
      slot.number == number && first.fast_sharer_bit != 0 ? *byte : 0;
  const Ticks lookahead = slot.requests == 0 ? first.lookahead : 0;
  const Ticks period = first.access_cost + pause_;
  Thread* const* const threads = threads_.data();
  int64_t all_turns = 0;
  const auto take = [&](EventQueue::Event poll, Ticks horizon) -> Ticks {
    Thread& thread = *threads[poll.id];
    if (thread.awaited != byte || (set_bits & thread.spin_bit) == 0 ||
        !Caches::Has(slot, thread.core, SimAccess::kRead)) {
      return -1;
    }
    Ticks now = poll.time;
    uint64_t waits = thread.waits;
    int16_t turns_left = thread.spin_turns_left;
    do {
      if (--turns_left == 0) return -1;
      now += period;
    } while (now < horizon + (++waits % kPausesPerTurn == 0 ? 0 : lookahead));
    all_turns += thread.spin_turns_left - turns_left;
    thread.waits = waits;
    thread.spin_turns_left = turns_left;
    return thread.now = now;
  };
  const EventQueue::Event next =
      events_.PushPollAndPop(first.now, first.index, take);
  cores_.AddSpinning(all_turns * pause_);
  return next;
}

// Returns true if the spin is over. Otherwise pops the next event.
inline bool Simulation::SpinOrPark(Thread& thread, EventQueue::Event& next) {
  if (thread.access == SimAccess::kWrite) {
    if (ContinueSpin<SimAccess::kWrite>(thread)) return true;
  } else {
    if (ContinueSpin<SimAccess::kRead>(thread)) return true;
    if (thread.step == Step::kSpinRequest) {
      next = PollInVain(thread);
      return false;
    }
  }
  next = events_.PushAndPop(thread.now, thread.index);
  return false;
}

// What a thread would do on its turn, only to wait again, is done for it here:
// joining a line's queue, and failing to get a spinlock. That spares a switch.
inline Thread& Simulation::NextToExecute(EventQueue::Event event) {
  for (;;) {
    Thread* thread = event.id < EventQueue::kFirstTimer
                         ? threads_[static_cast<size_t>(event.id)]
                         : nullptr;
    if (!Usually(thread != nullptr &&
                 thread->state == Thread::State::kRunning)) {
      OnOtherEvent(event);
      event = events_.Pop();
    } else if (thread->step >= Step::kSpinRequest) {
      if (SpinOrPark(*thread, event)) return *thread;
    } else if (thread->step == Step::kGrant) {
      caches_.Grant(*thread, *thread->requested, thread->access);
      return *thread;
    } else if (thread->step == Step::kNone ||
               Request(*thread, thread->access)) {
      return *thread;
    } else {
      thread->step = Step::kGrant;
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

inline void Simulation::Resume(Thread& next) {
  next.step = Step::kNone;
  SetHorizon(next);
  if (&next != self_) SwitchTo(next);
}

// The one place where threads wait, so that the host predicts where a switch
// leads. A thread that is not running has no event, or has queued its own.
[[gnu::noinline, gnu::flatten]] void Simulation::Reschedule() {
  Resume(NextToExecute(Usually(self_->state == Thread::State::kRunning)
                           ? events_.PushAndPop(self_->now, self_->index)
                           : events_.Pop()));
}

// The thread has reached a horizon that is no event. If the inline test would
// have passed without it, it still does, so that a checkup changes no result.
[[gnu::noinline]] void Simulation::AccessAtomicAtCheckup() {
  Thread& self = *self_;
  if (self.IsFrozen())
    return caches_.AccessPlain(self, self.awaited, 1, self.access);
  CountPoll(kPollsPerCheckup);
  const uint64_t number = LineNumberOf(self.awaited);
  self.SetHorizon(events_.NextTime());
  const bool hits = self.HitsInTime(self.SlotOf(number), number, self.access);
  SetHorizon(self);
  if (hits) return;
  CountPoll();
  self.step = Step::kRequest;
  Reschedule();
}

template <SimAccess kAccess>
[[gnu::noinline, gnu::flatten]] void Simulation::AccessAtomicInTurn() {
  if (Request(*self_, kAccess)) return;
  self_->step = Step::kGrant;
  Reschedule();
}

// Each way out is a tail call: after a switch, the host mispredicts returns.
template <SimAccess kAccess>
void Simulation::AccessAtomic(const void* address) {
  Thread& self = *self_;
  self.awaited = address;
  self.access = kAccess;
  if (self.now < self.horizon) return AccessAtomicInTurn<kAccess>();
  if (!Usually(self.horizon >= events_.NextTime()))
    return AccessAtomicAtCheckup();
  self.step = Step::kRequest;
  ++self.polls;
  if (!Usually(!poll_watchdog_.Count(1))) return AuditAndReschedule();
  Reschedule();
}

[[gnu::noinline]] void Simulation::AuditAndReschedule() {
  Audit(poll_watchdog_);
  Reschedule();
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
  if (self.holds != nullptr) Freeze();
  self.is_pausing = false;
  cores_.UpdatePace(self);
  duration = Pace::Scaled(duration, self.pace);
  // While its cache refills, a backend runs at half speed.
  const Ticks refill =
      self.context.is_backend ? std::min(duration, self.refill) : 0;
  self.refill -= refill;
  self.now += duration + refill;
  self.stalls += refill;
  if (duration >= kWorkThatEvictsCode) self.LoseCode();
  self.last_stall = 0;
  ++self.effects;
  if (self.IsFrozen()) [[unlikely]] {  // Or its clock would get far ahead.
    Thaw();
    if (!self.holds->stack.back().change.is_free) WaitForTurn();
    return Freeze();
  }
  WaitForTurn();
}

void Simulation::Pause() {
  Thaw();
  self_->wait_kind = "spinning";
  if (IsInSetUp()) return CountWait(self_->wait_kind);
  const bool must_wait = PauseAndMustWait(*self_);
  if (wait_watchdog_.Count(1)) Audit(wait_watchdog_);
  if (must_wait) Reschedule();
}

int Simulation::Spin(const uint8_t* byte, uint8_t bit, SimAccess access,
                     int most_turns) {
  Thread& self = *self_;
  Thaw();
  const uint64_t waits_before = self.waits;
  self.wait_kind = "spinning";
  self.awaited = byte;
  self.access = access;
  self.step = Step::kSpinRequest;
  self.spin_bit = bit;
  self.spin_turns_left = static_cast<int16_t>(most_turns);
  const uint64_t number = LineNumberOf(byte);
  self.SetHorizon(events_.NextTime());
  const bool has_turn = !PauseAndMustWait(self) &&
                        (self.now < self.horizon ||
                         self.HitsInTime(self.SlotOf(number), number, access));
  if (has_turn &&
      (access == SimAccess::kWrite ? ContinueSpin<SimAccess::kWrite>(self)
                                   : ContinueSpin<SimAccess::kRead>(self))) {
    SetHorizon(self);
  } else {
    Reschedule();
  }
  const auto turns = static_cast<int>(self.waits - waits_before);
  if (wait_watchdog_.Count(turns)) Audit(wait_watchdog_);
  return turns;
}

void Simulation::Yield() {
  CountWait("yielding");
  if (IsInSetUp()) return;
  Thaw();
  WaitForTurn();
  if (cores_.Yield(*self_)) return Reschedule();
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
  self.timed_out = self.is_pausing = false;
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
  Freeze();
  return !self.timed_out;
}

void Simulation::LeaveCore() {
  cores_.Leave(*self_);
  if (active_ == 0) Abort("deadlock: every thread waits for another");
  Reschedule();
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
    cores_.HandOff(thread, *self_);
  } else {
    cores_.Wake(thread, self_->now);
  }
  self_->now += Pace::Scaled(wake_call_, self_->pace);
  if (!self_->IsFrozen()) SetHorizon(*self_);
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

namespace lwsim::internal {

[[gnu::flatten]] void SimAtomicReadMiss(const void* address) {
  sim::Simulation::Current()->AccessAtomic<SimAccess::kRead>(address);
}

[[gnu::flatten]] void SimAtomicWriteMiss(const void* address) {
  sim::Simulation::Current()->AccessAtomic<SimAccess::kWrite>(address);
}

}  // namespace lwsim::internal
