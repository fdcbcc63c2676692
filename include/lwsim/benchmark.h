// Google Benchmark cases for a lock. Link lwsim::benchmark, which also brings a
// main for a program that has none.

#ifndef LWSIM_BENCHMARK_H_
#define LWSIM_BENCHMARK_H_

#include "lwsim/internal/trial.h"
#include "lwsim/lock_design.h"

// At namespace scope. Adds cases named "Design/...": the lock alone, and inside
// ProcArray, CLOG and the WAL buffer, on real threads and on a simulated
// machine. It also registers the design by that name, for `--lock`.
#define LWSIM_BENCHMARK_LOCK(...)                                          \
  static const bool LWSIM_INTERNAL_JOIN(lwsim_benchmarked_, __COUNTER__) = \
      ::lwsim::internal::BenchmarkDesign<__VA_ARGS__>(#__VA_ARGS__)

namespace lwsim {

// Google Benchmark's main, which also takes the --lwsim_ flags and prints each
// reported run's lwlock lines. Returns the exit status.
int BenchmarkMain(int argc, char** argv);

namespace internal {

void RegisterDesignCases(const LockDesign& design, const LockTrials& trials);

template <template <class...> class Design, class Lock = Design<Native>>
bool BenchmarkDesign(const char* name) {
  const LockDesign design = LockDesign::Of<Design>(name);
  if constexpr (IsLock<Lock>) {
    RegisterDesignCases(design, LockTrials::OfCounted<Design>());
  }
  return true;
}

}  // namespace internal
}  // namespace lwsim

#endif  // LWSIM_BENCHMARK_H_
