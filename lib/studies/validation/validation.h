// `lwsim validate`: cases that set our figures beside recorded ones.

#ifndef LWSIM_LIB_STUDIES_VALIDATION_VALIDATION_H_
#define LWSIM_LIB_STUDIES_VALIDATION_VALIDATION_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/result.h"
#include "lwsim/run_hooks.h"

namespace lwsim::internal {

struct Comparison {
  // Relative to `recorded`; none if that is 0 or missing.
  std::optional<double> Error() const;
  bool HasTarget() const {
    return tolerance > 0 || slack > 0 || ceiling || floor;
  }
  bool Misses() const;

  std::string measure;
  std::optional<double> recorded = {};
  double ours = 0;
  // How our figure came about: "measured", "tuned", "fitted" or "predicted".
  std::string basis = "predicted";
  // It passes within either: a fraction of `recorded`, or a difference.
  double tolerance = 0;
  double slack = 0;
  // Or else it passes strictly between these.
  std::optional<double> ceiling = {};
  std::optional<double> floor = {};
  // The same on every machine and in every run, so that a miss is a fault.
  bool is_repeatable = false;
  // Comparisons of one pool also have a target for their median error.
  std::string pool = {};
  double pool_tolerance = 0;
};

// It is empty if the case has no quick form.
struct CaseOutcome {
  std::string command;  // That repeats our side.
  std::vector<Comparison> comparisons;
  std::string table = {};  // Of figures that have nothing to be compared with.
};

struct ValidationOptions {
  // For a run on a simulated machine.
  void ApplyTo(RunOptions& run) const {
    for (const auto& [name, value] : settings) run.settings[name] = value;
  }

  // Shorter runs, and only the comparisons that those can decide.
  bool quick = false;
  int fit = 1;     // Of the simulated machine.
  RunHooks hooks;  // A run that they interrupt makes its case kCancelled.
  // Settings and figures to try in place of the cases' own.
  std::map<std::string, std::string> settings = {};
};

struct ValidationCase {
  std::string suite;
  std::string name;
  std::function<absl::StatusOr<CaseOutcome>(const ValidationOptions&)> run;
  bool is_simulated = false;  // So other work on the host cannot disturb it.
};

// Those that have one of `names`, or whose suite has, with or without its
// "-fitted" or "-predicted"; all if there are none.
absl::StatusOr<std::vector<ValidationCase>> SelectCases(
    const std::vector<std::string>& names);

// Calls `report` for each in order, until one fails. Simulated cases overlap.
absl::Status RunCases(const std::vector<ValidationCase>& cases,
                      const ValidationOptions& options,
                      const std::function<absl::Status(
                          const ValidationCase&, const CaseOutcome&)>& report);

// For a case with many simulated runs: all of them, overlapping, in order.
absl::StatusOr<std::vector<Result>> RunAll(const std::vector<RunOptions>& runs,
                                           const RunHooks& hooks);

double PercentOfCpuInUse(const MachineUsage& usage);

// The suites.
std::vector<ValidationCase> RealServerCases();
std::vector<ValidationCase> Haas2011Cases();
std::vector<ValidationCase> Haas2012Cases();
std::vector<ValidationCase> LaneCases();
std::vector<ValidationCase> ArcCases();
std::vector<ValidationCase> HostCases();
std::vector<ValidationCase> WorkloadCases();
std::vector<ValidationCase> ServerCases();
std::vector<ValidationCase> LockhammerCases();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_VALIDATION_VALIDATION_H_
