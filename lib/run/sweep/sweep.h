// A sweep is a list of runs, its points, each of which is wanted exactly once.

#ifndef LWSIM_LIB_RUN_SWEEP_SWEEP_H_
#define LWSIM_LIB_RUN_SWEEP_SWEEP_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "lwsim/result.h"
#include "machine/machine.h"

namespace lwsim::internal {

inline constexpr size_t kMaxSweepPoints = 100'000;

struct SweepPoint {
  // With the files as they were when the sweep was planned.
  RunOptions OptionsWithTexts() const;

  std::optional<Machine> machine() const;  // Empty for the usual one.

  RunOptions options;  // As they were given.
  std::string key;     // The KeyOf its result.
  bool is_simulated = false;
  // Its cost, in a unit that only the points of its platform share.
  double weight = 0;
  size_t bytes = 0;  // Of memory, generously.
  std::shared_ptr<const std::map<std::string, std::string>> texts = nullptr;
  // In place of today's built-in machine of that name.
  std::shared_ptr<const Machine> earlier_machine = nullptr;
};

// The same for two results exactly if one repeats the other's run.
std::string KeyOf(const Result& result);

// Checks every point, and drops those that only respell an earlier one. A
// failure names the point.
absl::StatusOr<std::vector<SweepPoint>> PlanSweep(
    std::span<const RunOptions> options);

// A release may refit a built-in machine. A sweep that an earlier one began
// goes on with the figures that its results have, so that its points can be
// compared. This moves the points to such a machine, if `stored` has some of
// them on it and none on today's. It returns the names of the machines.
std::set<std::string> KeepEarlierMachines(std::span<const Result> stored,
                                          std::vector<SweepPoint>& points);

// Fails if the point's machine no longer has the figures that gave `result`.
absl::Status CheckSameMachine(const SweepPoint& point, const Result& result);

// Calls job(i) for each i of `chosen`: for the simulated points up to `jobs` at
// once, as memory allows, and then for each native one alone. All points get
// one seed and fit before any gets the next, so that a sweep cut short has
// whole curves, and a drift in the host widens the ranges and favours no point.
void ForEachPoint(std::span<const SweepPoint> points,
                  std::vector<size_t> chosen, size_t jobs,
                  const std::function<void(size_t)>& job);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_SWEEP_SWEEP_H_
