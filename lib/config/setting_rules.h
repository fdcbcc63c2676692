// How settings depend on one another.

#ifndef LWSIM_LIB_CONFIG_SETTING_RULES_H_
#define LWSIM_LIB_CONFIG_SETTING_RULES_H_

#include <string>

#include "absl/status/status.h"
#include "config/settings.h"
#include "config/versions.h"

namespace lwsim::internal {

// Works out the automatic sizes, and refuses a combination that cannot work.
absl::Status CompleteSettings(const ServerVersion& version, Settings& settings);

// What a max_wal_size without a unit counts, in bytes.
int64_t WalSizeUnit(const ServerVersion& version);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_SETTING_RULES_H_
