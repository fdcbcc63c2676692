#include <algorithm>
#include <bit>

#include "base/status_macros.h"
#include "cli/commands.h"
#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "report/text/plan_text.h"
#include "run/options.h"

namespace lwsim::internal {
namespace {

void DeclarePlan(Grammar& grammar, RunArguments& arguments) {
  DeclareRun(grammar, arguments);
  grammar.Footer(
      "It runs nothing. Hold its scans against EXPLAIN, and its locks against\n"
      "pg_locks.\n\n"
      "Example:\n"
      "  lwsim plan --server pg18 -M prepared --schema app.sql -f "
      "checkout.sql");
}

size_t CountFastPathSlots(const Settings& settings) {
  constexpr size_t kSlotsInGroup = 16;
  if (settings.fast_path == FastPath::kOff) return 0;
  if (!settings.fast_path_groups) return kSlotsInGroup;
  const auto wanted = static_cast<size_t>(settings.max_locks_per_transaction);
  return std::clamp(std::bit_ceil(wanted), kSlotsInGroup, 1024 * kSlotsInGroup);
}

absl::Status ExecutePlan(const RunArguments& arguments) {
  using Caching = PlanTextOptions::Caching;
  LWSIM_ASSIGN_OR_RETURN(const RunOptions options, ToRunOptions(arguments));
  LWSIM_ASSIGN_OR_RETURN(const ResolvedRun run, Resolve(options));
  const Workload& workload = run.workload;
  const PlanCacheMode mode = workload.settings.plan_cache_mode;
  return Print(FormatPlans(
      *workload.program,
      {CountFastPathSlots(workload.settings),
       workload.protocol == Protocol::kPrepared,
       mode == PlanCacheMode::kAuto               ? Caching::kAuto
       : mode == PlanCacheMode::kForceGenericPlan ? Caching::kGeneric
                                                  : Caching::kCustom}));
}

}  // namespace

Action PlanCommand(Grammar& grammar) {
  return MakeAction(grammar, DeclarePlan, ExecutePlan);
}

}  // namespace lwsim::internal
