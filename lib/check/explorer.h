#ifndef LWSIM_LIB_CHECK_EXPLORER_H_
#define LWSIM_LIB_CHECK_EXPLORER_H_

#include <functional>
#include <span>
#include <string>

#include "lwsim/internal/check_scenario.h"

namespace lwsim::internal::check {

struct Scenario {
  std::function<void()> run;
  std::string description;
  bool is_searched = true;  // Exhaustively, within the bounds.
  bool is_sampled = true;   // It has a share of the random schedules.
};

// Stops at the first scenario that fails; the last execution is then the one
// that is reported. `scope` says what they cover, for the summary of a pass.
CheckResult Explore(std::span<const Scenario> scenarios,
                    const std::string& scope, const CheckOptions& options);

}  // namespace lwsim::internal::check

#endif  // LWSIM_LIB_CHECK_EXPLORER_H_
