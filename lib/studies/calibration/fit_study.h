#ifndef LWSIM_LIB_STUDIES_CALIBRATION_FIT_STUDY_H_
#define LWSIM_LIB_STUDIES_CALIBRATION_FIT_STUDY_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "lwsim/run_hooks.h"
#include "machine/machine.h"

namespace lwsim::internal {

struct FitOptions {
  // One round of search, and no run at full length: the fits are unconfirmed.
  bool quick = false;
  // Both are called from several threads.
  RunHooks hooks;
  std::function<void(const std::string&)> log;
};

// Returns `machine` with the fits that meet every fitted target of Haas 2011,
// the best first. Fails if there is none. It sees no other cell of the study.
absl::StatusOr<Machine> FitToStudy(Machine machine, const FitOptions& options);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_STUDIES_CALIBRATION_FIT_STUDY_H_
