#ifndef LWSIM_LIB_CHECK_EXPLORER_H_
#define LWSIM_LIB_CHECK_EXPLORER_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "check/execution.h"
#include "lwsim/internal/check_scenario.h"

namespace lwsim::internal::check {

struct Scenario {
  std::function<void()> run;
  std::string description;
};

// Every schedule of some scenarios, within bounds.
struct Pass {
  std::string scope;  // What those are, for the summary.
  std::vector<size_t> scenarios;
  int preemptions = 0;
  int weak_outcomes = 0;
  Merging merging = Merging::kNever;
  // It gives up once the check has run so many.
  uint64_t max_schedules = 0;
};

struct Plan {
  // A token names one by its place here.
  std::vector<Scenario> scenarios;
  std::vector<Pass> passes;
  // Then those that share the random schedules.
  std::string sampled_scope;
  std::vector<size_t> sampled;
  // Then this, with one more preemption each time, as the options allow.
  std::optional<Pass> deeper;
  bool may_abandon = false;  // See Execution::BeginSearch.
  bool has_twins = false;    // See Execution::RunThreads.
};

// Stops at the first scenario that fails; the last execution is then the one
// that is reported.
CheckResult Explore(const Plan& plan, const CheckOptions& options);

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_EXPLORER_H_
