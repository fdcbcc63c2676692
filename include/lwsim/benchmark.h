// Google Benchmark cases for a lock or a workload. Link lwsim::benchmark, which
// also brings a main for a program that has none.

#ifndef LWSIM_BENCHMARK_H_
#define LWSIM_BENCHMARK_H_

#include <string>
#include <vector>

#include "lwsim/internal/trial.h"
#include "lwsim/lock_design.h"
#include "lwsim/run_options.h"

// At namespace scope. Adds cases named "Design/...": the lock alone, and inside
// ProcArray, CLOG and the WAL buffer, on real threads and on a simulated
// machine. It also registers the design by that name, for `--lock`.
#define LWSIM_BENCHMARK_LOCK(...)                                          \
  static const bool LWSIM_INTERNAL_JOIN(lwsim_benchmarked_, __COUNTER__) = \
      ::lwsim::internal::BenchmarkDesign<__VA_ARGS__>(#__VA_ARGS__)

// At namespace scope, with the arguments of BenchmarkWorkload:
//   LWSIM_BENCHMARK_WORKLOAD("Checkout", {.server = "pg18",
//       .schema = {"app.sql"}, .files = {"checkout.sql"}}, {8, 64});
#define LWSIM_BENCHMARK_WORKLOAD(...)                                      \
  static const bool LWSIM_INTERNAL_JOIN(lwsim_benchmarked_, __COUNTER__) = \
      ::lwsim::BenchmarkWorkload(__VA_ARGS__)

namespace lwsim {

// Adds cases named "name/...", each a whole run with one of these numbers of
// clients, or of the usual ones. They run on real threads and on a simulated
// machine, or only on the machine that `options` name. Unless they give a
// length, a case lasts one window, or one simulated second. Returns true.
bool BenchmarkWorkload(const std::string& name, RunOptions options,
                       const std::vector<int>& clients = {});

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
