#ifndef LWSIM_LIB_STUDIES_HOST_MEASURE_HOST_H_
#define LWSIM_LIB_STUDIES_HOST_MEASURE_HOST_H_

#include "absl/status/statusor.h"
#include "machine/machine.h"

namespace lwsim::internal {

// Times this machine's instructions, cache-line transfers and scheduler, one by
// one and with no lock involved. It takes a few seconds, and wants the machine
// idle. What it cannot measure is epyc-2's, and marked as assumed.
absl::StatusOr<Machine> MeasureHost();

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_HOST_MEASURE_HOST_H_
