// Each registers one family of cases. docs/benchmarks.md describes them.

#ifndef LWSIM_BENCH_FAMILIES_H_
#define LWSIM_BENCH_FAMILIES_H_

#include "harness.h"

namespace lwsim::bench {

void RegisterLWLock(const Flags& flags);
void RegisterSpinDelay(const Flags& flags);
void RegisterProcArray(const Flags& flags);
void RegisterClog(const Flags& flags);
void RegisterWalInsert(const Flags& flags);
void RegisterPgbench(const Flags& flags);
void RegisterSimulator(const Flags& flags);

}  // namespace lwsim::bench

#endif  // LWSIM_BENCH_FAMILIES_H_
