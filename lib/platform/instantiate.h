// The engine and the workload are templates over a Platform, defined in .cc
// files. The build compiles each of those files once per platform, and names
// the platform in two macros (see lwsim_compile_for_platform).

#ifndef LWSIM_LIB_PLATFORM_INSTANTIATE_H_
#define LWSIM_LIB_PLATFORM_INSTANTIATE_H_

#include LWSIM_PLATFORM_HEADER

namespace lwsim::internal {
using ThisPlatform = LWSIM_PLATFORM;
}  // namespace lwsim::internal

#endif  // LWSIM_LIB_PLATFORM_INSTANTIATE_H_
