// PostgreSQL versions, as named sets of switches.

#ifndef LWSIM_LIB_CONFIG_VERSIONS_H_
#define LWSIM_LIB_CONFIG_VERSIONS_H_

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace lwsim::internal {

using SettingTexts = std::map<std::string, std::string>;

struct ServerVersion {
  int Number() const;  // As Release::number.

  std::string name;
  std::string description;
  std::string lwlock;  // The name of a design.
  // The limits of an SLRU whose size is set to 0, in pages.
  int least_clog_slots;
  int most_clog_slots;
  // Where it differs from July 2011, as setting_table.inc has it.
  SettingTexts switches = {};
};

// Oldest first.
const std::vector<ServerVersion>& ServerVersions();
const ServerVersion& DefaultVersion();

// The defaults of the real server, once initdb has run, where they may not be
// lwsim's, which are the settings of Haas 2011.
SettingTexts InstalledDefaults(const ServerVersion& version);

// In any spelling that FindRelease takes.
absl::StatusOr<const ServerVersion*> FindVersion(std::string_view name);

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CONFIG_VERSIONS_H_
