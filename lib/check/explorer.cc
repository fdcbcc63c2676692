#include "check/explorer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/exceptions.h"
#include "base/text.h"
#include "check/execution.h"
#include "check/token.h"

#ifdef LWSIM_ADDRESS_SANITIZER
#include <sanitizer/lsan_interface.h>
#endif

namespace lwsim {
namespace internal::check {
namespace {

CheckResult BadInput(std::string summary) {
  CheckResult result;
  result.verdict = Verdict::kBadInput;
  result.summary = std::move(summary);
  return result;
}

std::string Count(int number, const char* noun) {
  return absl::StrCat(number, " ", noun, number == 1 ? "" : "s");
}

class Explorer {
 public:
  Explorer(const Plan& plan, const CheckOptions& options)
      : plan_(plan),
        scenarios_(plan.scenarios),
        options_(options),
        execution_(chooser_, options) {}

  CheckResult Run() {
    bool is_exhaustive = options_.max_schedules > 0;
    for (const Pass& pass : plan_.passes) {
      if (!failure_ && pass.max_schedules > 0) is_exhaustive &= RunPass(pass);
    }
    if (!failure_) SampleAll();
    if (is_exhaustive && !failure_) GoDeeper();
    if (failure_) {
      Shorten(*failure_);
      CheckResult result = Replay(*failure_);
      if (!result.ok()) return result;
      return BadInput(
          "a schedule failed once and then passed: the scenario must "
          "share nothing between runs, and use only the platform's clock and "
          "random numbers");
    }
    if (plan_.has_twins && execution_.has_told_threads_apart()) {
      searched_.emplace_back(
          "the lock tells threads apart, and those that make the same calls "
          "were started in every order only in the first search and at random");
    }
    CheckResult result;
    result.schedules = schedules_;
    result.is_exhaustive = is_exhaustive;
    result.summary = absl::StrJoin(searched_, ";\n  ");
    return result;
  }

  CheckResult Replay(const Schedule& schedule) {
    const Scenario& scenario = scenarios_[schedule.scenario];
    Trace trace;
    execution_.BeginSearch(Merging::kNever, plan_.may_abandon);
    chooser_.BeginReplay(schedule.choices);
    const Execution::Outcome& outcome = execution_.Run(scenario.run, &trace);
    if (outcome.verdict == Verdict::kPassed && chooser_.HasDiverged()) {
      return BadInput(
          "the token does not fit: it is of another scenario, or of other "
          "code");
    }
    return {outcome.verdict,
            outcome.verdict == Verdict::kPassed
                ? "the one schedule of the token"
                : outcome.summary,
            scenario.description + trace.ToString() + trace.Legend(),
            ToToken(schedule), schedules_ + 1};
  }

 private:
  void Execute(size_t scenario) {
    ++schedules_;
    const Execution::Outcome& outcome =
        execution_.Run(scenarios_[scenario].run, nullptr);
    if (outcome.verdict != Verdict::kPassed &&
        (!failure_ || outcome.steps < failure_steps_)) {
      failure_ = {scenario, chooser_.choices()};
      failure_steps_ = outcome.steps;
    }
  }

  // Returns whether it finished. The fewest preemptions are the easiest to
  // follow, so the first pass begins with none, and a later one goes back to
  // those if it finds a fault.
  bool RunPass(const Pass& pass) {
    const uint64_t before = schedules_;
    const bool is_first = &pass == plan_.passes.data();
    bool is_whole = true;
    for (int bound = is_first ? 0 : pass.preemptions; bound <= pass.preemptions;
         ++bound) {
      for (const size_t scenario : pass.scenarios) {
        if (is_whole && !failure_) is_whole = Search(pass, scenario, bound);
      }
    }
    if (failure_ && !is_first) LookForFewerPreemptions(pass);
    searched_.push_back(absl::StrCat(
        pass.scope, is_whole ? ": all" : ": NOT all", " schedules with up to ",
        Count(pass.preemptions, "preemption"), " and ",
        Count(pass.weak_outcomes, "weak outcome"),
        is_whole ? ", in " : ", but ", WithCommas(schedules_ - before),
        " runs"));
    return is_whole;
  }

  void LookForFewerPreemptions(const Pass& pass) {
    std::optional<Schedule> found = std::exchange(failure_, std::nullopt);
    const int steps = failure_steps_;
    for (int bound = 0; found && bound < pass.preemptions && !failure_; ++bound)
      Search(pass, found->scenario, bound);
    if (failure_) return;
    failure_ = std::move(found);
    failure_steps_ = steps;
  }

  // After a failure it looks a little further, for a shorter one.
  bool Search(const Pass& pass, size_t scenario, int preemptions) {
    execution_.BeginSearch(pass.merging, plan_.may_abandon);
    chooser_.BeginSearch(preemptions, pass.weak_outcomes);
    for (int extra = 200;
         extra > 0 && (schedules_ < pass.max_schedules || HasTimeLeft());
         extra -= failure_ ? 1 : 0) {
      Execute(scenario);
      if (!chooser_.Backtrack()) return true;
    }
    return false;
  }

  bool HasTimeLeft() const {
    return options_.time.count() > 0 &&
           std::chrono::steady_clock::now() - start_ < options_.time;
  }

  // Only the deepest pass that was finished is worth a line.
  void GoDeeper() {
    if (!plan_.deeper || (options_.deeper_schedules == 0 && !HasTimeLeft()))
      return;
    constexpr int kDeepest = 12;
    Pass pass = *plan_.deeper;
    pass.max_schedules = schedules_ + options_.deeper_schedules;
    const size_t line = searched_.size();
    for (; pass.preemptions <= kDeepest && RunPass(pass) && !failure_;
         ++pass.preemptions)
      searched_.erase(searched_.begin() + static_cast<ptrdiff_t>(line),
                      searched_.end() - 1);
  }

  void SampleAll() {
    const uint64_t before = schedules_;
    const uint64_t count = plan_.sampled.size();
    for (const size_t scenario : plan_.sampled) {
      execution_.BeginSearch(Merging::kNever, plan_.may_abandon);
      Sample(scenario, (options_.random_schedules + count - 1) / count);
    }
    if (schedules_ == before) return;
    searched_.push_back(absl::StrCat(plan_.sampled_scope, ": ",
                                     WithCommas(schedules_ - before),
                                     " schedules at random"));
  }

  void Sample(size_t scenario, uint64_t count) {
    uint32_t length = 1;
    for (uint64_t number = 0; number < count && !failure_; ++number) {
      chooser_.BeginRandom(options_.random_seed, number, length);
      Execute(scenario);
      length = std::max(length - length / 16, chooser_.thread_choices());
    }
  }

  // Keeps each change to a usual choice that still fails, and no later.
  void Shorten(Schedule& schedule) {
    for (size_t i = std::min<size_t>(schedule.choices.size(), 500); i > 0;
         --i) {
      if (i > schedule.choices.size() || schedule.choices[i - 1] == 0) continue;
      Choices simpler = schedule.choices;
      simpler[i - 1] = 0;
      chooser_.BeginReplay(simpler);
      const Execution::Outcome& outcome =
          execution_.Run(scenarios_[schedule.scenario].run, nullptr);
      if (outcome.verdict == Verdict::kPassed || outcome.steps > failure_steps_)
        continue;
      schedule.choices = chooser_.choices();
      failure_steps_ = outcome.steps;
    }
  }

  const Plan& plan_;
  const std::span<const Scenario> scenarios_;
  const CheckOptions& options_;
  const std::chrono::steady_clock::time_point start_ =
      std::chrono::steady_clock::now();
  std::vector<std::string> searched_;
  Chooser chooser_;
  Execution execution_;
  uint64_t schedules_ = 0;
  std::optional<Schedule> failure_;
  int failure_steps_ = 0;
};

CheckResult SearchOrReplay(const Plan& plan, const CheckOptions& options) {
  Explorer explorer(plan, options);
  if (options.replay.empty()) {
    if (options.max_schedules > 0 || options.random_schedules > 0)
      return explorer.Run();
    return BadInput("max_schedules and random_schedules are both 0");
  }
  const std::optional<Schedule> schedule = FromToken(Trimmed(options.replay));
  if (!schedule || schedule->scenario >= plan.scenarios.size()) {
    return BadInput(Quoted(options.replay) + " is not a token of this check");
  }
  return explorer.Replay(*schedule);
}

}  // namespace

CheckResult Explore(const Plan& plan, const CheckOptions& options) {
  if (Execution::Current() != nullptr)
    return BadInput("a check cannot start another");
  for (const absl::Status& range :
       {CheckRange("preemptions", options.preemptions, 0, 100),
        CheckRange("deep_preemptions", options.deep_preemptions, 0, 100),
        CheckRange("deep_weak_outcomes", options.deep_weak_outcomes, 0, 100),
        CheckRange("weak_outcomes", options.weak_outcomes, 0, 100),
        CheckRange("max_steps", options.max_steps, 1, 30'000),
        CheckStackBytes(options.stack_bytes)}) {
    if (!range.ok()) return BadInput(std::string(range.message()));
  }
#ifdef LWSIM_ADDRESS_SANITIZER
  const __lsan::ScopedDisabler dropped_stacks_leak;
#endif
  try {
    return SearchOrReplay(plan, options);
  } catch (const std::bad_alloc&) {
    CheckResult result = BadInput(
        std::string(StatusOfException(std::current_exception()).message()));
    result.verdict = Verdict::kFailed;
    return result;
  }
}

}  // namespace internal::check

CheckResult CheckScenario(const std::function<void()>& scenario,
                          const CheckOptions& options) {
  // It merges no states, since a scenario's own bookkeeping is out of sight.
  return internal::check::Explore({.scenarios = {{scenario, ""}},
                                   .passes = {{"the scenario",
                                               {0},
                                               options.preemptions,
                                               options.weak_outcomes,
                                               internal::check::Merging::kNever,
                                               options.max_schedules}},
                                   .sampled_scope = "the scenario",
                                   .sampled = {0},
                                   .deeper = std::nullopt},
                                  options);
}

std::string CheckResult::ToString() const {
  constexpr std::array kNames = {
      "Passed",   "Broken exclusion", "Data race", "Lost wake-up", "Deadlock",
      "Livelock", "Failed",           "Bad input", "Use after end"};
  std::string text = absl::StrCat(kNames[static_cast<size_t>(verdict)], ": ",
                                  summary, ".\n", steps);
  if (ok()) {
    return text +
           "Not modelled: load buffering; accesses more than 3 stores stale; "
           "code behind more than 1,000 pauses of a spin; data that the "
           "checker is not shown; starvation.\n";
  }
  return token.empty() ? text
                       : absl::StrCat(text, "Replay it with {.replay = \"",
                                      token, "\"}.\n");
}

}  // namespace lwsim
