#ifndef LWSIM_LIB_ENGINE_PLAN_H_
#define LWSIM_LIB_ENGINE_PLAN_H_

#include <cstdint>

namespace lwsim::internal {

// How a statement finds its row.
enum class Plan : uint8_t { kAuto, kSequential, kIndex };

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_ENGINE_PLAN_H_
