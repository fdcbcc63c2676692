// How settings depend on one another, and on the designs of the locks.

#ifndef LWSIM_LIB_RUN_SETTING_RULES_H_
#define LWSIM_LIB_RUN_SETTING_RULES_H_

#include <string>

#include "absl/status/status.h"
#include "run/versions.h"
#include "workload/workload.h"

namespace lwsim::internal {

// Works out the automatic sizes, and refuses a combination that cannot work.
absl::Status CompleteSettings(const ServerVersion& version, Settings& settings);

// What a max_wal_size without a unit counts, in bytes.
int64_t WalSizeUnit(const ServerVersion& version);

// Why the design cannot be this lock, or "" if it can.
std::string Unfitness(const ServerSettings& settings, const LockKind& kind,
                      const LockDesign& design);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_RUN_SETTING_RULES_H_
