// The cases that only bench_lwlock has. docs/benchmarks.md describes them.

#ifndef LWSIM_BENCH_FAMILIES_H_
#define LWSIM_BENCH_FAMILIES_H_

namespace lwsim::internal {

void RegisterLockCases();
void RegisterPgbenchCases();
void RegisterStudyCases();
void RegisterDesignComparison();
void RegisterSimulatorCases();
void RegisterCheckerCases();

}  // namespace lwsim::internal

#endif  // LWSIM_BENCH_FAMILIES_H_
