// Execution: spin loops.
//
// A spin loop has no end of schedules, and all but a few are the same. So a
// thread that pauses after a turn in which nothing that it read has changed is
// parked, until something has. But its loop may be bounded, with a way to sleep
// behind it that parking would never reach. So it may instead spin on, alone,
// until it leaves the loop.
//
// One loop can be endless for one value and bounded for another, or for a
// thread with another past. So every new past spins on: for kLongSpin if the
// values are new too, and otherwise for kShortSpin.

#include "check/execution.h"

namespace lwsim::internal::check {
namespace {

enum SpinChoice : uint8_t { kPark, kSpinLong, kSpinShort };

}  // namespace

void Execution::Pause(const char* name, int weight, Site site) {
  Thread& self = threads_[self_];
  const ThreadSet me = Only(self_);
  self.quiet_steps = 0;
  ++self.past;
  if (IsSpinningOn()) {
    self.turn.Clear();
    // Even a short spin gets past a hundred sleeps.
    self.spin_left -=
        self.is_on_long_spin ? weight : std::min(weight, kYieldWeight);
    if (self.spin_left > 0) return;
    NoteEndlessLoop();
  } else if (self.turn.steps.empty()) {
    // A back-off of several pauses is one. A loop of nothing else is endless.
    if ((self.idle_pauses += weight) < kLongSpin) return;
    NoteEndlessLoop();
  } else {
    std::swap(self.loop, self.turn);
    self.turn.Clear();
    self.idle_pauses = 0;
    if (trace_ != nullptr) trace_->Add(self_, site, name);
    if ((stirred_ & me) == 0 && enabled_ != me && ChoosesToSpinOn()) return;
  }
  if ((std::exchange(stirred_, stirred_ & ~me) & me) != 0) {
    yielded_ |= me;
  } else {
    enabled_ &= ~me;
    parked_ |= me;
  }
  GiveWay(/*yields=*/true);
}

// The length is a part of the choice, so that a token needs no memory.
bool Execution::ChoosesToSpinOn() {
  Thread& self = threads_[self_];
  uint32_t worthwhile = Only(kPark);
  if (chooser_.IsInventing() && !endless_pasts_.contains(self.past)) {
    worthwhile |= Only(endless_turns_.contains(self.loop.Hash()) ? kSpinShort
                                                                 : kSpinLong);
  }
  const size_t choice =
      chooser_.ChooseFreely(worthwhile, Only(kSpinLong) | Only(kSpinShort));
  if (choice == kPark) return false;
  // The search may have learnt that since it put the choice by.
  if (chooser_.is_searching() && endless_pasts_.contains(self.past)) GiveUp();
  SpinOn(self, choice == kSpinLong);
  return true;
}

void Execution::SpinOn(Thread& thread, bool is_long) {
  thread.past_at_spin = thread.past;
  thread.is_on_long_spin = is_long;
  thread.spin_left = is_long ? kLongSpin : kShortSpin;
}

void Execution::NoteEndlessLoop() {
  Thread& self = threads_[self_];
  if (self.idle_pauses < kLongSpin) {
    endless_turns_.insert(self.loop.Hash());
    endless_pasts_.insert(self.past_at_spin);
  }
  self.spin_left = self.idle_pauses = 0;
  if (self.is_on_long_spin) hopeless_ |= Only(self_);
  // Parking, which has been or will be tried, comes to the same.
  if (enabled_ != Only(self_)) GiveUp();
}

// Nobody else can run, so a bounded spin is bound to run out.
size_t Execution::RouseParked() {
  const ThreadSet candidates = parked_ & ~hopeless_;
  if (candidates == 0) {
    Stop(parked_ != 0 ? Verdict::kLivelock : Verdict::kDeadlock,
         [&] { return WhoIsStuck(); });
  }
  const size_t thread = Lowest(candidates);
  parked_ &= ~Only(thread);
  enabled_ |= Only(thread);
  SpinOn(threads_[thread], /*is_long=*/true);
  return thread;
}

void Execution::EndSpin(Site site) {
  Thread& self = threads_[self_];
  self.is_fresh = false;
  self.spin_left = 0;
  if (trace_ != nullptr)
    trace_->Add(self_, site, "has spun on, until it left the loop");
}

}  // namespace lwsim::internal::check
