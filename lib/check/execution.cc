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

void Execution::BeginSearch(Merging merging, bool may_abandon) {
  // Racing plain accesses are not in a fingerprint.
  merging_ = stops_at_races_ ? merging : Merging::kNever;
  may_abandon_ = may_abandon;
  states_.clear();
  endless_pasts_.clear();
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
  held_back_ = sleeping_ = 0;
  has_placed_a_thread_ = false;
  globals_.clear();
  Launch(0);

  current_ = this;
  host_.SwitchTo(threads_[0].fiber);
  // Their destructors may still use the platform, but it is inert now.
  current_ = nullptr;
  for (; launched_ != 0; launched_ &= launched_ - 1) {
    threads_[Lowest(launched_)].context.locals.Clear();
  }
  residents_.Evict(/*are_intact=*/std::exchange(scenario_has_returned_, false));
  heap_.Reset();
  singletons_.Clear();
  return outcome_;
}

void* Execution::Singleton(const void* type, size_t size) {
  // As the scenario's, so that it has one address whoever asks first.
  const size_t self = std::exchange(self_, 0);
  void* address = singletons_.Get<Check>(type, size);
  self_ = self;
  return address;
}

void Execution::Launch(size_t index) {
  Thread& thread = threads_[index];
  thread.past = index;
  thread.is_fresh = true;
  thread.never_forgets = false;
  thread.node = kNoNode;
  thread.quiet_steps = thread.idle_pauses = thread.spin_left = 0;
  thread.is_on_long_spin = true;
  thread.turn.Clear();
  thread.loop.Clear();
  thread.frame = 0;
  thread.lowest_in_use = UINTPTR_MAX;
  thread.locals.clear();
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
  execution.NoteFrame(execution.watched_stacks_[self].top);
  execution.enabled_ &= ~Only(self);
  execution.unfinished_ &= ~Only(self);
  if (execution.unfinished_ == 0) execution.enabled_ = Only(0);
  execution.GiveWay(/*yields=*/false);
}

absl::Status Execution::RunThreads(int count,
                                   const std::function<void(int)>& body,
                                   ThreadSet twins) {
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
  unfinished_ = Only(last + 1) - 2;
  held_back_ = twins << 1;
  enabled_ = unfinished_ & ~held_back_;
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
  enabled_ |= held_back_ & Only(thread + 1);
  held_back_ &= ~Only(thread + 1);
  const size_t previous = std::exchange(self_, thread);
  if (previous != thread)
    threads_[previous].fiber.SwitchTo(threads_[thread].fiber);
}

void Execution::BeginStep(Site site, const void* address) {
  // A loop without a pause is treated as if it had one.
  constexpr int kQuietSteps = 100;
  Thread& self = threads_[self_];
  ++accesses_;
  if (++self.quiet_steps > kQuietSteps) Pause("loops", kQuietSteps, site);
  const uint64_t step = AddressOf(address) ^ static_cast<uint64_t>(site.line)
                                                 << 44;
  self.turn.steps.push_back(step);
  self.past += step;
  if (IsSpinningOn()) {
    const std::vector<uint64_t>& loop = self.loop.steps;
    if (std::find(loop.begin(), loop.end(), step) != loop.end()) return;
    EndSpin(site);
  }
  Observe(0);
  if (++outcome_.steps > max_steps_) {
    Stop(Verdict::kLivelock, [&] {
      return absl::StrCat("the threads have not finished after ", max_steps_,
                          " steps");
    });
  }
  const ThreadSet others = enabled_ & ~Only(self_);
  if (std::exchange(self.is_fresh, false) || others == 0) return;
  SwitchTo(ChooseThread({self_, 0, others}, /*yields=*/false));
}

void Execution::Work() {
  BeginStep({});
  --accesses_;  // It is a step, but touches nothing.
  threads_[self_].is_fresh = true;
  threads_[self_].quiet_steps = 0;
}

std::chrono::nanoseconds Execution::Now() {
  has_read_clock_ = true;
  clock_ += std::chrono::microseconds(1);
  Observe(static_cast<uint64_t>(clock_.count()));
  return clock_;
}

// The clock neither goes back nor overflows.
void Execution::Advance(std::chrono::nanoseconds duration) {
  constexpr std::chrono::nanoseconds kEnd = std::chrono::hours(24 * 73'050);
  clock_ += std::max(std::min(duration, kEnd - clock_), {});
}

// There are two nodes. The first thread to ask is on 0, since they are alike,
// and each other may be on either. To move between them is a weak outcome.
int Execution::Node() {
  Thread& self = threads_[self_];
  if (self_ == 0) return 0;
  if (self.node == kNoNode) {
    self.node = std::exchange(has_placed_a_thread_, true)
                    ? static_cast<int>(chooser_.ChooseFreely(0b11))
                    : 0;
    Note(self.node == 0 ? "is on node 0" : "is on node 1");
  } else if (!IsSpinningOn() && chooser_.ChooseOutcome(1) == 1) {
    self.node = 1 - self.node;
    Note(self.node == 0 ? "has MOVED to node 0" : "has MOVED to node 1");
  }
  Observe(static_cast<uint64_t>(self.node));
  return self.node;
}

size_t Execution::ChooseThread(const Chooser::Options& options, bool yields) {
  if (merging_ != Merging::kNever && chooser_.WouldBranch(options) &&
      !IsNewState(options)) {
    GiveUp();
  }
  return chooser_.ChooseThread(options, self_, yields);
}

void Execution::GiveUp() {
  if (!chooser_.is_searching()) return;
  if (may_abandon_) Stop(Verdict::kPassed, [] { return ""; });
  chooser_.Coast();
}

void Execution::GiveWay(bool yields) {
  const size_t self = self_;
  threads_[self].is_fresh = true;
  const ThreadSet others = enabled_ & ~Only(self);
  size_t next = self;
  if (others != 0) {
    // If all have yielded they take turns, so that each gets to run.
    const ThreadSet eager = others & ~yielded_;
    const ThreadSet later = others & ~(Only(self) - 1);
    next = Lowest(eager != 0 ? eager : later != 0 ? later : others);
    if (others != Only(next)) {
      next = ChooseThread({next, eager, others & ~eager & ~Only(next)}, yields);
    } else if (yields) {
      chooser_.Demote(self);
    }
  } else if (enabled_ == 0) {
    next = RouseParked();
  }
  SwitchTo(next);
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
