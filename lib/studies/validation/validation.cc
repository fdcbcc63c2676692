#include "studies/validation/validation.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>

#include "absl/strings/str_replace.h"
#include "base/status_macros.h"
#include "base/text.h"
#include "run/parallel.h"
#include "run/run_resolved.h"

namespace lwsim::internal {
namespace {

std::string FamilyOf(const ValidationCase& one) {
  return absl::StrReplaceAll(one.suite, {{"-fitted", ""}, {"-predicted", ""}});
}

}  // namespace

std::optional<double> Comparison::Error() const {
  if (!recorded || *recorded == 0) return std::nullopt;
  return ours / *recorded - 1;
}

bool Comparison::Misses() const {
  if (ceiling || floor)
    return !(ours < ceiling.value_or(HUGE_VAL) &&
             ours > floor.value_or(-HUGE_VAL));
  return HasTarget() && recorded &&
         !(std::abs(ours - *recorded) <=
           std::max(slack, tolerance * *recorded));
}

double PercentOfCpuInUse(const MachineUsage& usage) {
  return 100 - 100 * static_cast<double>(usage.idle_ns) /
                   static_cast<double>(usage.elapsed_ns) / usage.cores;
}

absl::StatusOr<std::vector<Result>> RunAll(const std::vector<RunOptions>& runs,
                                           const RunHooks& hooks) {
  std::vector<absl::StatusOr<Result>> outcomes(runs.size());
  std::atomic<bool> has_failed{false};
  InParallel(runs.size(), [&](size_t index) {
    if (has_failed) return;
    outcomes[index] = RunWhole(runs[index], hooks);
    if (!outcomes[index].ok()) has_failed = true;
  });
  // They start in order, so the first without a result is one that failed.
  std::vector<Result> results;
  for (absl::StatusOr<Result>& outcome : outcomes) {
    LWSIM_ASSIGN_OR_RETURN(results.emplace_back(), std::move(outcome));
  }
  return results;
}

absl::Status RunCases(const std::vector<ValidationCase>& cases,
                      const ValidationOptions& options,
                      const std::function<absl::Status(
                          const ValidationCase&, const CaseOutcome&)>& report) {
  std::mutex mutex;
  std::vector<std::optional<absl::StatusOr<CaseOutcome>>> outcomes(
      cases.size());
  size_t reported = 0;
  absl::Status status;
  const auto run = [&](size_t index) {
    if (const std::lock_guard guard(mutex); !status.ok()) return;
    absl::StatusOr<CaseOutcome> outcome = cases[index].run(options);
    const std::lock_guard guard(mutex);
    outcomes[index] = std::move(outcome);
    for (; status.ok() && reported < cases.size() && outcomes[reported];
         ++reported) {
      const absl::StatusOr<CaseOutcome>& next = *outcomes[reported];
      status = next.ok() ? report(cases[reported], *next) : next.status();
    }
  };
  for (size_t first = 0, end = 0; first < cases.size(); first = end) {
    for (++end; end < cases.size() && cases[first].is_simulated &&
                cases[end].is_simulated;) {
      ++end;
    }
    InParallel(end - first, [&](size_t i) { run(first + i); });
  }
  return status;
}

absl::StatusOr<std::vector<ValidationCase>> SelectCases(
    const std::vector<std::string>& names) {
  std::vector<ValidationCase> cases;
  for (const auto suite :
       {RealServerCases, HostCases, Haas2011Cases, Haas2012Cases, LaneCases,
        ArcCases, WorkloadCases, ServerCases, LockhammerCases}) {
    for (ValidationCase& one : suite()) cases.push_back(std::move(one));
  }
  std::vector<std::string> known;
  for (const ValidationCase& one : cases) {
    known.insert(known.end(), {one.suite, FamilyOf(one), one.name});
  }
  for (const std::string& name : names) {
    LWSIM_RETURN_IF_ERROR(FindName("case", name, known).status());
  }
  std::erase_if(cases, [&](const ValidationCase& one) {
    return !names.empty() &&
           std::none_of(names.begin(), names.end(),
                        [&](const std::string& name) {
                          return SameName(name, one.suite) ||
                                 SameName(name, FamilyOf(one)) ||
                                 SameName(name, one.name);
                        });
  });
  return cases;
}

}  // namespace lwsim::internal
