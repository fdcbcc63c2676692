#ifndef LWSIM_LIB_STUDIES_CALIBRATION_FIT_STUDY_H_
#define LWSIM_LIB_STUDIES_CALIBRATION_FIT_STUDY_H_

#include "absl/status/statusor.h"
#include "machine/machine.h"
#include "studies/calibration/fitted_figure.h"

namespace lwsim::internal {

// Returns `machine` with the fits that meet every fitted target of Haas 2011,
// the best first. Fails if there is none. It sees no other cell of the study.
absl::StatusOr<Machine> FitToStudy(Machine machine, const FitOptions& options);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_CALIBRATION_FIT_STUDY_H_
