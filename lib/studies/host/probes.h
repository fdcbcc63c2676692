// Small measurements of the host. Each returns a median, in nanoseconds.

#ifndef LWSIM_LIB_STUDIES_HOST_PROBES_H_
#define LWSIM_LIB_STUDIES_HOST_PROBES_H_

#include <cstddef>

namespace lwsim::internal::probes {

double CachedLoad();
double MemoryLoad();
double LineCopy();
double OwnedExchange();
double Pause();
double LoneYield();

// These run threads that are pinned to the given CPUs.

// One way. It is briefer the more `cpus` there are to compare.
double HandOff(int cpu, int other_cpu, size_t cpus);
double Switch(int cpu);
double TimeSlice(int cpu);
double PreemptionDelay(int cpu);

struct Wake {
  double call_ns;
  double until_running_ns;
};
Wake WakeIdleCore(int cpu, int other_cpu);

}  // namespace lwsim::internal::probes

#endif  // LWSIM_LIB_STUDIES_HOST_PROBES_H_
