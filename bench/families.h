// The cases that only bench_lwlock has. docs/benchmarks.md describes them.

#ifndef LWSIM_BENCH_FAMILIES_H_
#define LWSIM_BENCH_FAMILIES_H_

#include "absl/status/statusor.h"
#include "kit/benchmark/harness.h"
#include "lwsim/run_options.h"

namespace lwsim::internal {

void RegisterLockCases();
void RegisterPgbenchCases();
void RegisterDesignComparison();
void RegisterSimulatorCases();
void RegisterCheckerCases();

// A step is a transaction.
absl::StatusOr<Outcome> MeasureRun(RunOptions options, int clients);

}  // namespace lwsim::internal

#endif  // LWSIM_BENCH_FAMILIES_H_
