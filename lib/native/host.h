#ifndef LWSIM_LIB_NATIVE_HOST_H_
#define LWSIM_LIB_NATIVE_HOST_H_

#include <vector>

namespace lwsim::internal {

// The numbers of the CPUs on which this process may run.
std::vector<int> HostCpus();

inline int HostCores() { return static_cast<int>(HostCpus().size()); }

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_NATIVE_HOST_H_
