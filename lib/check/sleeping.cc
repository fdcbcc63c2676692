// Execution: threads that sleep, and those that wake them.

#include <cerrno>

#include "absl/strings/str_cat.h"
#include "check/execution.h"

namespace lwsim::internal::check {

bool Execution::TimesOutAtOnce() {
  if (IsSpinningOn() || chooser_.ChooseOutcome(1) == 0) return false;
  Observe(1);
  Note("TIMES OUT");
  return true;
}

// One that may time out stays enabled, but lets the others go first.
bool Execution::Sleep(const void* address, Patience patience, uint32_t bitset) {
  if (IsSpinningOn()) EndSpin({});
  if (patience == Patience::kTimed && TimesOutAtOnce()) return false;
  Thread& self = threads_[self_];
  const ThreadSet me = Only(self_);
  self.quiet_steps = 0;
  self.awaited = address;
  self.awaited_bitset = bitset;
  sleeping_ |= me;
  const bool is_timed = patience == Patience::kTimed;
  is_timed ? yielded_ |= me : enabled_ &= ~me;
  GiveWay(/*yields=*/is_timed);
  if ((std::exchange(sleeping_, sleeping_ & ~me) & me) == 0) return true;
  Observe(1);
  Note("TIMES OUT");
  return false;
}

ThreadSet Execution::SleepersOn(const void* address, uint32_t bitset) const {
  ThreadSet sleepers = 0;
  for (ThreadSet rest = sleeping_; rest != 0; rest &= rest - 1) {
    const Thread& thread = threads_[Lowest(rest)];
    if (thread.awaited == address && (thread.awaited_bitset & bitset) != 0)
      sleepers |= Only(Lowest(rest));
  }
  return sleepers;
}

void Execution::Rouse(ThreadSet threads) {
  sleeping_ &= ~threads;
  yielded_ &= ~threads;
  enabled_ |= threads;
}

// A wait may not sleep through a notification of a later value, so it reads the
// latest.
void Execution::Wait(const Target& target, uint64_t old,
                     const AtomicCall& call) {
  // Its caller learns nothing of what it read.
  for (const uint64_t past = threads_[self_].past;;) {
    threads_[self_].past = past;
    BeginAccess(target, call);
    const uint64_t unread = threads_[self_].past;
    const uint64_t bits =
        Read(Reach(target, /*writes=*/false, call.site), 0, call.order);
    if (merging_ == Merging::kSameValues)
      threads_[self_].past = unread + (bits == old ? 1 : 2);
    if (IsTraced()) {
      trace_->AddAtomic(
          self_, call, target.address, target.size,
          (bits == old ? "sleeps on " : "goes on with ") + trace_->Value(bits));
    }
    if (bits != old) return;
    Sleep(target.address, Patience::kEndless, kAnyWaiter);
  }
}

int Execution::FutexWait(const Target& target, uint64_t old, Patience patience,
                         uint32_t bitset, Site site) {
  BeginAccess(target, {"wait on", std::memory_order_relaxed, site});
  Barrier();
  History& history = Reach(target, /*writes=*/false, site);
  const uint64_t bits =
      history.Extract(Read(history, 0, std::memory_order_relaxed), target);
  const bool is_spurious = bits == old && chooser_.ChooseOutcome(1) == 1;
  if (trace_ != nullptr && (bits == old || IsTraced())) {
    trace_->Add(
        self_, site,
        absl::StrCat("futex wait ", trace_->Place(target.address, target.size),
                     bits != old   ? ": goes on, as it is "
                     : is_spurious ? ": wakes SPURIOUSLY from "
                                   : ": sleeps on ",
                     trace_->Value(bits)));
  }
  if (bits != old) return EAGAIN;
  if (is_spurious) {
    stirred_ |= Only(self_);
    return 0;
  }
  const bool is_woken = Sleep(target.address, patience, bitset);
  Barrier();
  return is_woken ? 0 : ETIMEDOUT;
}

bool Execution::AwaitSignal(const void* address, Patience patience, Site site) {
  RequireAlive(address, "wait on", site);
  const bool is_spurious = chooser_.ChooseOutcome(1) == 1;
  if (trace_ != nullptr) {
    trace_->Add(self_, site,
                (is_spurious ? "wakes SPURIOUSLY from " : "sleeps on ") +
                    trace_->Place(address));
  }
  Observe(is_spurious ? 2 : 3);
  return is_spurious || Sleep(address, patience, kAnyWaiter);
}

int Execution::Wake(const char* name, const void* address, int most,
                    uint32_t bitset, Site site) {
  BeginStep(site, address);
  ThreadSet woken = SleepersOn(address, bitset);
  if (std::popcount(woken) > most) {
    ThreadSet rest = std::exchange(woken, 0);
    for (int i = 0; i < most; ++i)
      woken |= Only(chooser_.ChooseFreely(rest & ~woken));
  }
  Rouse(woken);
  if (woken != 0 && IsSpinningOn()) EndSpin(site);
  if (IsTraced()) {
    std::string text =
        absl::StrCat(name, " ", trace_->Place(address, 1), ": wakes");
    for (ThreadSet rest = woken; rest != 0; rest &= rest - 1)
      absl::StrAppend(&text, " ", Trace::Who(Lowest(rest)));
    trace_->Add(self_, site, woken != 0 ? text : text + " nobody");
  }
  return std::popcount(woken);
}

bool Execution::Take(const Target& target,
                     absl::FunctionRef<std::optional<uint64_t>(uint64_t)> next,
                     Patience patience, const char* name, Site site) {
  // Its caller learns nothing of the tries that failed.
  for (const uint64_t past = threads_[self_].past;;) {
    threads_[self_].past = past;
    BeginAccess(target, {"wait on", std::memory_order_acquire, site});
    const uint64_t unread = threads_[self_].past;
    History& history = Reach(target, /*writes=*/true, site);
    const std::optional<uint64_t> bits = next(target.Peek());
    Read(history, 0,
         bits ? std::memory_order_acquire : std::memory_order_relaxed);
    if (merging_ == Merging::kSameValues)
      threads_[self_].past = unread + (bits ? 1 : 2);
    if (bits) {
      Write(history, history.Insert(*bits, target), std::memory_order_relaxed,
            /*is_modify=*/true);
    }
    if (IsTraced()) {
      trace_->Add(self_, site,
                  absl::StrCat(bits                          ? name
                               : patience == Patience::kNone ? "does not get"
                                                             : "sleeps on",
                               " ", trace_->Place(target.address)));
    }
    if (bits || patience == Patience::kNone) return bits.has_value();
    if (!Sleep(target.address, patience, kAnyWaiter)) return false;
  }
}

void Execution::Give(const Target& target,
                     absl::FunctionRef<uint64_t(uint64_t)> next,
                     const char* name, Site site) {
  BeginAccess(target, {name, std::memory_order_release, site});
  History& history = Reach(target, /*writes=*/true, site);
  Write(history, history.Insert(next(target.Peek()), target),
        std::memory_order_release, /*is_modify=*/true);
  Rouse(SleepersOn(target.address, kAnyWaiter));
  if (IsTraced()) {
    trace_->Add(self_, site,
                absl::StrCat(name, " ", trace_->Place(target.address)));
  }
}

}  // namespace lwsim::internal::check
