#include "check/explorer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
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

class Explorer {
 public:
  Explorer(std::span<const Scenario> scenarios, const CheckOptions& options)
      : scenarios_(scenarios),
        options_(options),
        execution_(chooser_, options) {}

  CheckResult Run(const std::string& scope) {
    bool is_exhaustive = options_.max_schedules > 0;
    uint64_t sampled = 0;
    for (size_t i = 0; i < scenarios_.size() && !failure_; ++i) {
      sampled += scenarios_[i].is_sampled ? 1U : 0U;
      // The fewest preemptions first, since those are the easiest to follow.
      for (int bound = 0; scenarios_[i].is_searched &&
                          bound <= options_.preemptions && !failure_;
           ++bound) {
        is_exhaustive &= Search(i, bound);
      }
    }
    const uint64_t searched = schedules_;
    for (size_t i = 0; i < scenarios_.size() && !failure_; ++i) {
      if (scenarios_[i].is_sampled)
        Sample(i, (options_.random_schedules + sampled - 1) / sampled);
    }
    if (failure_) {
      Shorten(*failure_);
      CheckResult result = Replay(*failure_);
      if (!result.ok()) return result;
      return BadInput(
          "a schedule failed once and then passed: the scenario must "
          "share nothing between runs, and use only the platform's clock and "
          "random numbers");
    }
    CheckResult result;
    result.schedules = schedules_;
    result.is_exhaustive = is_exhaustive;
    result.summary = absl::StrCat(
        scope, is_exhaustive ? ": all " : ": NOT all, but ",
        WithCommas(searched), " schedules with up to ", options_.preemptions,
        " preemptions and ", options_.weak_outcomes,
        " stale reads or spurious failures, and ",
        WithCommas(schedules_ - searched), " at random");
    return result;
  }

  CheckResult Replay(const Schedule& schedule) {
    const Scenario& scenario = scenarios_[schedule.scenario];
    Trace trace;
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

  // Returns whether it finished. After a failure it looks a little further, for
  // a shorter one.
  bool Search(size_t scenario, int preemptions) {
    chooser_.BeginSearch(preemptions, options_.weak_outcomes);
    for (int extra = 200; schedules_ < options_.max_schedules && extra > 0;
         extra -= failure_ ? 1 : 0) {
      Execute(scenario);
      if (!chooser_.Backtrack()) return true;
    }
    return false;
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

  const std::span<const Scenario> scenarios_;
  const CheckOptions& options_;
  Chooser chooser_;
  Execution execution_;
  uint64_t schedules_ = 0;
  std::optional<Schedule> failure_;
  int failure_steps_ = 0;
};

CheckResult SearchOrReplay(std::span<const Scenario> scenarios,
                           const std::string& scope,
                           const CheckOptions& options) {
  Explorer explorer(scenarios, options);
  if (options.replay.empty()) {
    if (options.max_schedules > 0 || options.random_schedules > 0)
      return explorer.Run(scope);
    return BadInput("max_schedules and random_schedules are both 0");
  }
  const std::optional<Schedule> schedule = FromToken(Trimmed(options.replay));
  if (!schedule || schedule->scenario >= scenarios.size()) {
    return BadInput(Quoted(options.replay) + " is not a token of this check");
  }
  return explorer.Replay(*schedule);
}

}  // namespace

CheckResult Explore(std::span<const Scenario> scenarios,
                    const std::string& scope, const CheckOptions& options) {
  if (Execution::Current() != nullptr)
    return BadInput("a check cannot start another");
  for (const absl::Status& range :
       {CheckRange("preemptions", options.preemptions, 0, 100),
        CheckRange("weak_outcomes", options.weak_outcomes, 0, 100),
        CheckRange("max_steps", options.max_steps, 1, 30'000),
        CheckStackBytes(options.stack_bytes)}) {
    if (!range.ok()) return BadInput(std::string(range.message()));
  }
#ifdef LWSIM_ADDRESS_SANITIZER
  const __lsan::ScopedDisabler dropped_stacks_leak;
#endif
  try {
    return SearchOrReplay(scenarios, scope, options);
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
  const internal::check::Scenario only = {scenario, ""};
  return internal::check::Explore({&only, 1}, "the scenario", options);
}

std::string CheckResult::ToString() const {
  constexpr std::array kNames = {
      "Passed",   "Broken exclusion", "Data race", "Lost wake-up",
      "Deadlock", "Livelock",         "Failed",    "Bad input"};
  std::string text = absl::StrCat(kNames[static_cast<size_t>(verdict)], ": ",
                                  summary, ".\n", steps);
  if (ok()) {
    return text +
           "Not modelled: load buffering; stores to a location in any but "
           "their order of "
           "execution; reads more than 3 stores stale; data outside Atomic and "
           "Plain; "
           "starvation.\n";
  }
  return token.empty() ? text
                       : absl::StrCat(text, "Replay it with {.replay = \"",
                                      token, "\"}.\n");
}

}  // namespace lwsim
