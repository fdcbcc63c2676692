// Execution: its threads, and which of them runs.

#include "check/execution.h"

#include <exception>
#include <memory>

#include "absl/strings/str_cat.h"
#include "base/exceptions.h"

namespace lwsim::internal::check {

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local Execution* Execution::current_ =
    nullptr;

Execution::Execution(Chooser& chooser, const CheckOptions& options)
    : chooser_(chooser),
      max_steps_(options.max_steps),
      stops_at_races_(options.stops_at_races),
      // One more for rounding, which also leaves room to stagger them.
      stack_stride_((options.stack_bytes / kGuardSize + 2) * kGuardSize),
      stacks_(Reserve<std::byte>(kLanes * stack_stride_)),
      overflow_watch_("Check", "raise CheckOptions::stack_bytes") {
  for (size_t i = 0; i < threads_.size(); ++i) {
    GuardStack(&stacks_[i * stack_stride_]);
    watched_stacks_.push_back({&stacks_[(i + 1) * stack_stride_],
                               options.stack_bytes, static_cast<int>(i) - 1});
  }
  overflow_watch_.Watch(watched_stacks_);
}

const Execution::Outcome& Execution::Run(const std::function<void()>& scenario,
                                         Trace* trace) {
  scenario_ = &scenario;
  trace_ = trace;
  outcome_.verdict = Verdict::kPassed;
  outcome_.steps = 0;
  clock_ = {};
  memory_.Reset();
  races_.Reset();
  self_ = 0;
  enabled_ = Only(0);
  unfinished_ = yielded_ = parked_ = stirred_ = hopeless_ = launched_ = 0;
  Launch(0);

  current_ = this;
  host_.SwitchTo(threads_[0].fiber);
  // Their destructors may still use the platform, but it is inert now.
  current_ = nullptr;
  for (; launched_ != 0; launched_ &= launched_ - 1) {
    threads_[Lowest(launched_)].context.locals.Clear();
  }
  residents_.Evict(/*are_intact=*/std::exchange(scenario_has_returned_, false));
  for (const auto& [address, size] : allocations_) Native::Free(address, size);
  allocations_.clear();
  singletons_.Clear();
  return outcome_;
}

// Nothing is freed before the end, or a reused address would seem to race.
void* Execution::Allocate(size_t size) {
  return allocations_.emplace_back(Native::Allocate(size), size).first;
}

void Execution::Launch(size_t index) {
  Thread& thread = threads_[index];
  thread.is_fresh = true;
  thread.is_spinning_on = false;
  thread.quiet_steps = thread.spin = 0;
  thread.turn = thread.loop = 0;
  std::construct_at(&thread.semaphore);
  ThreadContext& context = thread.context;
  context.locals.Clear();
  context.index = context.times_row = static_cast<int>(index);
  context.acquiring = nullptr;
  context.waiting = false;
  context.held_count = 0;
  context.random = Random(0, index);
  launched_ |= Only(index);
  // Staggered, or their tops would share a set of the host's cache.
  thread.fiber.Start({&stacks_[index * stack_stride_ + kGuardSize],
                      stack_stride_ - kGuardSize - index * 576},
                     ThreadMain);
}

void Execution::ThreadMain() {
  Execution& execution = *current_;
  const size_t self = execution.self_;
  bool has_thrown = false;
  try {
    self == 0 ? (*execution.scenario_)()
              : (*execution.body_)(static_cast<int>(self) - 1);
  } catch (...) {
    has_thrown = true;
    execution.outcome_.summary =
        std::string(StatusOfException(std::current_exception()).message());
  }
  // Outside the handler, whose end frees the exception.
  if (has_thrown) {
    execution.Stop(Verdict::kFailed,
                   [&] { return execution.outcome_.summary; });
  }
  if (self == 0) {
    execution.scenario_has_returned_ = true;
    execution.threads_[0].fiber.SwitchTo(execution.host_);
  }
  execution.enabled_ &= ~Only(self);
  execution.unfinished_ &= ~Only(self);
  if (execution.unfinished_ == 0) execution.enabled_ = Only(0);
  execution.GiveWay(/*yields=*/false);
}

absl::Status Execution::RunThreads(int count,
                                   const std::function<void(int)>& body) {
  if (self_ != 0 || count > kMaxCheckedThreads) {
    Stop(Verdict::kBadInput,
         [] { return "only the scenario may start threads, and at most 14"; });
  }
  if (count <= 0) return absl::OkStatus();
  const auto last = static_cast<size_t>(count);
  body_ = &body;
  for (size_t thread = 1; thread <= last; ++thread) {
    memory_.StartThread(thread);
    Launch(thread);
  }
  enabled_ = unfinished_ = Only(last + 1) - 2;
  yielded_ = 0;
  GiveWay(/*yields=*/false);
  for (size_t thread = 1; thread <= last; ++thread) memory_.JoinThread(thread);
  return absl::OkStatus();
}

void Execution::Stop(Verdict verdict,
                     const std::function<std::string()>& summary) {
  outcome_.verdict = verdict;
  if (trace_ != nullptr) outcome_.summary = summary();
  threads_[self_].fiber.SwitchTo(host_);
  std::terminate();  // Nothing switches back.
}

void Execution::SwitchTo(size_t thread) {
  yielded_ &= ~Only(thread);
  const size_t previous = std::exchange(self_, thread);
  if (previous != thread)
    threads_[previous].fiber.SwitchTo(threads_[thread].fiber);
}

void Execution::BeginStep(Site site) {
  // A loop without a pause is treated as if it had one.
  constexpr int kQuietSteps = 100;
  Thread& self = threads_[self_];
  ++accesses_;
  if (++self.quiet_steps > kQuietSteps) Pause("loops", kQuietSteps, site);
  const uint64_t line = uint64_t{1} << (site.line & 63);
  self.turn |= line;
  if (self.is_spinning_on) {
    if ((self.loop & line) != 0) return;
    EndSpin(site);
  }
  if (++outcome_.steps > max_steps_) {
    Stop(Verdict::kLivelock, [&] {
      return absl::StrCat("the threads have not finished after ", max_steps_,
                          " steps");
    });
  }
  const ThreadSet others = enabled_ & ~Only(self_);
  if (std::exchange(self.is_fresh, false) || others == 0) return;
  SwitchTo(
      chooser_.ChooseThread({self_, 0, others}, self_, /*self_yields=*/false));
}

void Execution::EndSpin(Site site) {
  Thread& self = threads_[self_];
  self.is_spinning_on = self.is_fresh = false;
  self.spin = 0;
  if (trace_ != nullptr)
    trace_->Add(self_, site, "has spun on, until it left the loop");
}

void Execution::Work() {
  BeginStep({});
  --accesses_;  // It is a step, but touches nothing.
  threads_[self_].is_fresh = true;
  threads_[self_].quiet_steps = 0;
}

void Execution::Pause(const char* name, int weight, Site site) {
  Thread& self = threads_[self_];
  const ThreadSet me = Only(self_);
  self.spin += weight;
  self.quiet_steps = 0;
  // A back-off of several pauses is one.
  const bool is_new_turn = self.turn != 0;
  if (is_new_turn && !self.is_spinning_on) self.loop = self.turn;
  self.turn = 0;
  if (self.spin >= kSpinLimit) {
    self.spin = 0;
    endless_loops_.push_back(self.loop);
    // Parking, which has been or will be tried, comes to the same.
    if (enabled_ != me) Stop(Verdict::kPassed, [] { return ""; });
    hopeless_ |= me;
  } else if (self.is_spinning_on || !is_new_turn) {
    return;
  } else if (trace_ != nullptr) {
    trace_->Add(self_, site, name);
  }
  self.is_spinning_on = false;
  self.spin = 0;
  if ((std::exchange(stirred_, stirred_ & ~me) & me) != 0) {
    yielded_ |= me;
    return GiveWay(/*yields=*/true);
  }
  // It is a choice even if the loop is known, so that a token needs no memory.
  const bool is_endless =
      std::find(endless_loops_.begin(), endless_loops_.end(), self.loop) !=
      endless_loops_.end();
  if (enabled_ != me &&
      chooser_.ChooseFreely(is_endless && trace_ == nullptr ? 0b01 : 0b11) ==
          1) {
    self.is_spinning_on = true;
    return;
  }
  enabled_ &= ~me;
  parked_ |= me;
  GiveWay(/*yields=*/true);
}

void Execution::GiveWay(bool yields) {
  const size_t self = self_;
  const ThreadSet others = enabled_ & ~Only(self);
  size_t next = self;
  if (others != 0) {
    // If all have yielded they take turns, so that each gets to run.
    const ThreadSet eager = others & ~yielded_;
    const ThreadSet later = others & ~(Only(self) - 1);
    next = Lowest(eager != 0 ? eager : later != 0 ? later : others);
    if (others != Only(next)) {
      next = chooser_.ChooseThread({next, eager, others & ~eager & ~Only(next)},
                                   self, yields);
    } else if (yields) {
      chooser_.Demote(self);
    }
  } else if (enabled_ == 0) {
    next = RouseParked();
  }
  SwitchTo(next);
  threads_[self].is_fresh = true;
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
  threads_[thread].is_spinning_on = true;
  return thread;
}

std::string Execution::WhoIsStuck() const {
  std::string text;
  for (ThreadSet rest = unfinished_ != 0 ? unfinished_ : Only(0); rest != 0;
       rest &= rest - 1) {
    const size_t thread = Lowest(rest);
    absl::StrAppend(&text, text.empty() ? "" : "; ", Trace::Who(thread),
                    (parked_ & Only(thread)) != 0 ? " spins" : " sleeps",
                    " for ever at ", trace_->LastLine(thread));
  }
  return text;
}

}  // namespace lwsim::internal::check
