// Cases that run a Trial, on real threads and on a simulated machine.

#ifndef LWSIM_LIB_KIT_BENCHMARK_CASES_H_
#define LWSIM_LIB_KIT_BENCHMARK_CASES_H_

#include <chrono>
#include <string>
#include <vector>

#include "kit/mix_text.h"
#include "lwsim/internal/trial.h"
#include "lwsim/lock_design.h"
#include "lwsim/run_options.h"

namespace lwsim::internal {

// How a set of cases is named and run.
struct CasePlan {
  // Unless --lwsim_machine gives another.
  std::string Machine() const;
  std::string SimulatedName(const std::string& name) const;

  std::string prefix = {};
  LockDesign design = {};  // For the structure's main lock.
  std::vector<int> native_threads = {1, 2, 8, 32, 80};
  std::vector<int> simulated_threads = {1, 8, 32, 80};
  std::string default_machine = "opteron-32";
  // Some 70 time slices.
  std::chrono::nanoseconds simulated_length = std::chrono::milliseconds(200);
};

// `simulated` may be empty.
void RegisterCases(const CasePlan& plan, const std::string& name,
                   MakeTrial native, MakeTrial simulated,
                   const std::string& label = "");

template <template <class> class Load, class Shape>
void RegisterLoad(const CasePlan& plan, const std::string& name,
                  const Shape& shape) {
  RegisterCases(plan, name, TrialOf<Native, Load<Native>>(shape),
                TrialOf<Sim, Load<Sim>>(shape));
}

void RegisterMix(const CasePlan& plan, const std::string& name,
                 const LockTrials& trials, const LockMix& mix,
                 const std::string& label = "");

// Whole runs, with a client for each thread. Only on the plan's machine, unless
// `options` are native.
void RegisterWorkloadCases(const CasePlan& plan, const std::string& name,
                           RunOptions options);

// The families. docs/benchmarks.md describes them.
void RegisterLWLockCases(const CasePlan& plan, const LockTrials& trials);
void RegisterProcArrayCases(const CasePlan& plan);
void RegisterClogCases(const CasePlan& plan);
void RegisterWalInsertCases(const CasePlan& plan);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_KIT_BENCHMARK_CASES_H_
